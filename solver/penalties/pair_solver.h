// Lowers the reuse cost of one pool at one capacity, by annealing and exact search in rounds of growing effort.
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

// If not, no budget would do to list them.
[[nodiscard]] bool has_few_enough_pairs(const Instance& instance);

// `start` must be valid but for the capacity. Nothing if there are too many pairs to list within the budget.
[[nodiscard]] std::optional<PairIncumbent> solve_pairs(const Problem& problem, const Lowered& lowered, Offsets start,
                                                       const PairJob& job, Budget& budget);

}  // namespace snugfit
