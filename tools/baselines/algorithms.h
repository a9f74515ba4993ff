// The baselines that work on a lowered problem.
#pragma once

#include "tools/baselines/job.h"

namespace snugfit::baseline {

// Each returns no offsets if it was stopped before it had a plan.
[[nodiscard]] Offsets first_fit_decreasing(const Job& job);
[[nodiscard]] Offsets best_fit_decreasing(const Job& job);
[[nodiscard]] Offsets iterated_local_search(const Job& job);
[[nodiscard]] Offsets hill_climb(const Job& job);
[[nodiscard]] Offsets telamalloc(const Job& job);
[[nodiscard]] Offsets minimalloc(const Job& job);

}  // namespace snugfit::baseline
