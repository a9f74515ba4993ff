// The form that every search and bound assumes of an instance, as a check for assertions.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "core/lowering/instance.h"

namespace snugfit {

enum class Flaw {
  kNoFlaw,
  kColumn,    // a column is neither empty nor as long as the blocks
  kBlock,     // a block is empty or outside the sections, or its alignment, phase or head is out of range
  kOrder,     // the blocks are not by first section, and then widest first
  kItem,      // the siblings do not form rising rings, or the blocks of one ring differ in alignment or phase
  kObstacle,  // an obstacle is empty or outside the sections, or overlaps another
};

[[nodiscard]] Flaw flaw_of(const Instance& instance);

// Two obstacles that overlap, if there are any. The obstacles must be in order of their first section.
[[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> find_clash(std::span<const Obstacle> obstacles);

}  // namespace snugfit
