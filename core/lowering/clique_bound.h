// A lower bound on the peak for problems whose load is none: the heaviest set of buffers that conflict pairwise, under
// exclusions, branches, may_share, clocks and separations.
#pragma once

#include <optional>
#include <vector>

#include "core/effort.h"
#include "core/problem.h"

namespace snugfit {

struct Clique {
  Bytes bytes = 0;                     // the least that the buffers span together, in any valid plan
  std::vector<std::size_t> buffers{};  // rising
  // When they are all live; with clocks, as the sum of a clock's entries. None if no one moment has them.
  std::optional<Time> time{};
  Ticks ticks = 0;         // what finding it took
  bool cut_short = false;  // more effort might find a heavier one
};

// Takes all buffers as lying in one pool. The problem must be valid, and have no graph. Beyond a few passes over the
// problem, it spends at most about `effort`, which by default grows with the problem. Less effort, or an interrupt,
// may give a lighter set.
[[nodiscard]] Clique heaviest_clique(const Problem& problem, std::optional<Ticks> effort = std::nullopt,
                                     const Interrupt& interrupt = {});

// No plan has a lower peak.
[[nodiscard]] inline Bytes clique_bound(const Problem& problem, std::optional<Ticks> effort = std::nullopt,
                                        const Interrupt& interrupt = {}) {
  return heaviest_clique(problem, effort, interrupt).bytes;
}

}  // namespace snugfit
