// Solves a problem in which some buffers have a choice of pools.
//
// Rounds of growing effort fill the pools in order of preference, passing on what does not fit. Where the choices are
// few, each round also enumerates them, which is what proves a plan best or a problem infeasible when bounds do not.
#pragma once

#include "core/pool_choices.h"
#include "model/pool_solver.h"

namespace snugfit {

// The plan is not yet checked.
[[nodiscard]] Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective,
                                    Budget& budget, const Report& report);

}  // namespace snugfit
