// Pinned buffers that overlap where the sections say that they may not, though the problem may allow it.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/lowering/alias_groups.h"
#include "core/lowering/anchors.h"

namespace snugfit {

// The leaders of two pinned groups that no plan can have where they are. The first is kNone for a reserved range.
[[nodiscard]] std::optional<std::pair<Index, Index>> true_clash(const Problem& problem, const AliasGroups& groups,
                                                                const Anchors& anchors);

// The same addresses in the same sections, with none of them in two obstacles. In order of first section.
[[nodiscard]] std::vector<Obstacle> disjoint(std::vector<Obstacle> obstacles);

}  // namespace snugfit
