// The solver's entry point.
#pragma once

#include "core/options.h"
#include "core/problem.h"
#include "core/result.h"

namespace snugfit {

// Safe to call from many threads. Throws InvalidProblem and DeviceUnavailable, and std::bad_alloc if memory runs out
// before there is a plan that fits.
[[nodiscard]] Result solve(const Problem& problem, const Options& options = {});

}  // namespace snugfit
