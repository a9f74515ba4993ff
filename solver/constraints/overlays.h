// Decides some of the optional sharing in advance, as aliases, which the engine can take. That makes the problem
// stricter, so nothing is proved on it, but its load is often the least that any choice allows.
#pragma once

#include <vector>

#include "core/lowering/lowering.h"

namespace snugfit {

// Aliases that lay one buffer over another as may_share or `lowered.unused` allows, where the load is above
// `threshold`. Those at a distance make tall shapes, so they are taken only where it is above `bound` too. Every plan
// with these aliases is a plan of the problem.
[[nodiscard]] std::vector<Alias> choose_overlays(const Problem& problem, const Lowered& lowered, Bytes threshold,
                                                 Bytes bound);

}  // namespace snugfit
