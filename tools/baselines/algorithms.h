// The baselines themselves. Those on a problem are too simple to need lowering.
#pragma once

#include <vector>

#include "tools/baselines/job.h"

namespace snugfit::baseline {

[[nodiscard]] std::vector<Bytes> end_to_end(const Problem& problem);
[[nodiscard]] std::vector<Bytes> best_fit_in_time_order(const Problem& problem);

// Each returns no offsets if it was stopped before it had a plan.
[[nodiscard]] Offsets first_fit_decreasing(const Job& job);
[[nodiscard]] Offsets best_fit_decreasing(const Job& job);
[[nodiscard]] Offsets iterated_local_search(const Job& job);
[[nodiscard]] Offsets hill_climb(const Job& job);
[[nodiscard]] Offsets telamalloc(const Job& job);
[[nodiscard]] Offsets minimalloc(const Job& job);

}  // namespace snugfit::baseline
