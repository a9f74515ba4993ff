// Minimises one pool's peak without raising a cost that is held.
//
// The peak engine does it wherever an instance says exactly what the problem does. Otherwise the methods of
// solver/constraints take turns, and a bound is taken only from what is no stricter than the problem.
#pragma once

#include "solver/pools/pool_state.h"

namespace snugfit {

// Until pool.peak_settled(goal), or the budget is spent. A pool with no plan gets one, whatever the budget.
void minimize_peak(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress);

}  // namespace snugfit
