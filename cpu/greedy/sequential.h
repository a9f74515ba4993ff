// Planners that need no lowering, because they heed only lifetimes, sizes and alignments.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.h"

namespace snugfit {

// Each takes a valid problem with one pool, and returns nothing if its plan would pass kMaxTotalBytes.
[[nodiscard]] std::optional<std::vector<Bytes>> place_end_to_end(const Problem& problem);
// In order of time, each buffer into the smallest hole once aligned. The hole below the arena's end counts too.
[[nodiscard]] std::optional<std::vector<Bytes>> place_best_fit_in_time_order(const Problem& problem);

}  // namespace snugfit
