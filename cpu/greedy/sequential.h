// Planners that need no lowering, because they heed only lifetimes, sizes and alignments.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.h"

namespace snugfit {

// Each takes a valid problem with one pool, and returns nothing if its plan would pass kMaxTotalBytes.
[[nodiscard]] std::optional<std::vector<Bytes>> place_end_to_end(const Problem& problem);
// Best fit, as a run-time allocator does it: in order of time, each buffer takes the hole that is smallest after
// alignment. Free space at the top of the arena counts as a hole.
[[nodiscard]] std::optional<std::vector<Bytes>> place_best_fit_in_time_order(const Problem& problem);

}  // namespace snugfit
