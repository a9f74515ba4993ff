// Chooses the order of a graph's operators together with the pools and offsets.
//
// Searches for a low load suggest orders and prove bounds. The orders are placed, and where a plan misses its load,
// variants of the order are too. A small graph then has all its orders tried. The given order is placed unless a plan
// is known that it cannot beat.
#pragma once

#include "solver/budget.h"

namespace snugfit::order {

// The problem must be a valid graph with no gaps, whose operators can run in the `given` order.
// The plan is not yet checked.
[[nodiscard]] Result solve_reordered(const Problem& problem, std::vector<std::size_t> given, const Options& options,
                                     Budget::Clock::time_point start, const ProgressCallback& on_progress);

}  // namespace snugfit::order
