// Minimises one pool's reuse cost under its ceiling.
//
// Most problems can avoid every penalty, and the peak engine, given the penalties as separations, is the surest way to
// such a plan. If it refutes that, every plan pays at least the cheapest of them. The pair solver takes turns with it,
// and trades penalties against one another. Bounds come only from lowerings that are no stricter than they were asked
// to be.
#pragma once

#include "solver/pools/pool_state.h"

namespace snugfit {

// Needs an incumbent that fits.
void minimize_cost(PoolState& pool, Budget& budget, const ProgressCallback& on_progress);

}  // namespace snugfit
