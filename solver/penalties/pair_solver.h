// Minimises the reuse cost of one pool at one capacity.
//
// The pair graph splits into components, which share no link, so their costs add up and so do their bounds. In each
// round every open component is annealed and then searched exactly. Only the exact searches raise a bound.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "core/lowering/pair_graph.h"
#include "solver/budget.h"

namespace snugfit {

// Costs leave out the penalties between pinned buffers.
struct PairJob {
  Height capacity = 0;
  PairGoal goal;
  std::function<void(Cost best)> on_round{};  // also called during a long round, from one thread at a time
};

// Whether some budget would be enough to list the pairs.
[[nodiscard]] bool has_few_enough_pairs(const Instance& instance);

// `start` must be valid but for the capacity. Nothing if there are too many pairs to list within the budget.
[[nodiscard]] std::optional<PairIncumbent> solve_pairs(const Problem& problem, const Lowered& lowered, Offsets start,
                                                       const PairJob& job, Budget& budget);

}  // namespace snugfit
