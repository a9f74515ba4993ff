// Lowers the reuse cost of one pool at one capacity, by annealing and exact search in rounds of growing effort.
#pragma once

#include <optional>
#include <vector>

#include "api/budget.h"
#include "core/lowering.h"
#include "core/pair_graph.h"

namespace snugfit {

// `start` must be valid but for the capacity. Costs leave out the penalties between pinned buffers. Nothing if there
// are too many pairs to list.
[[nodiscard]] std::optional<PairStanding> solve_pairs(const Problem& problem, const Lowered& lowered, Offsets start,
                                                      Height capacity, const PairGoal& goal, Budget& budget);

}  // namespace snugfit
