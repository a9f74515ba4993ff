// Minimises one pool's peak without raising a cost that is held.
//
// The peak engine does it wherever it can. It cannot keep to a cost, and may be given a lowering that is stricter than
// the problem, so in those cases the pair solver bisects on the capacity. A bound is taken only from a lowering that is
// not stricter, and only from a refutation: a capacity that stays undecided steers the bisection and proves nothing.
#pragma once

#include "solver/pools/pool_state.h"

namespace snugfit {

// Until pool.peak_settled(goal), or the budget is spent. A pool with no plan gets one, whatever the budget.
void minimize_peak(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress);

}  // namespace snugfit
