// Solves a problem in which some buffers have a choice of pools.
//
// After the hinted and the preferred pools, three searches are dovetailed: the cascade, which finds good choices; the
// joint search, if the problem is small; and enumeration, if the choices are few. They share one FlexibleState.
#pragma once

#include "core/lowering/pool_choices.h"
#include "solver/budget.h"

namespace snugfit {

// The plan is not yet checked.
[[nodiscard]] Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective,
                                    Budget& budget, const ProgressCallback& on_progress);

}  // namespace snugfit
