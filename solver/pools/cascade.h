// The heuristic for choosing pools: fills each pool, and passes what it evicts on to its next choice, until all stay.
//
// It ends because a group only ever moves down its list. It proves nothing, and each choice that it makes is solved
// and judged like any other.
#pragma once

#include "solver/pools/flexible_state.h"

namespace snugfit {

// Runs the cascades that suit the leading term. `turn` varies them. `whole` is the budget of the whole solve: only an
// interrupt of that abandons a cascade, and then only if there is an incumbent.
void run_cascades(FlexibleState& state, int turn, Budget& budget, Budget& whole);

}  // namespace snugfit
