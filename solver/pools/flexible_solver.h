// Solves a problem in which some buffers have a choice of pools.
//
// Rounds of growing effort fill the pools in order of preference, passing on what does not fit. Where bounds prove
// nothing, each round also runs the joint search if the problem is small, and enumerates the choices if they are few.
#pragma once

#include "core/lowering/pool_choices.h"
#include "solver/pools/pool_solver.h"

namespace snugfit {

// The plan is not yet checked.
[[nodiscard]] Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective,
                                    Budget& budget, const Report& report);

}  // namespace snugfit
