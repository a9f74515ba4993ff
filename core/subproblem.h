// A problem made of some of another's buffers.
#pragma once

#include <span>
#include <vector>

#include "core/problem.h"

namespace snugfit {

// The buffers, which must be in rising order, with all the pools and the constraints that involve only them.
// Their names are left out. A graph must be scheduled first.
[[nodiscard]] Problem subproblem(const Problem& whole, std::span<const std::size_t> buffers);

// The same, with all the buffers in the one pool.
[[nodiscard]] Problem pool_problem(const Problem& whole, std::span<const std::size_t> buffers, PoolIndex pool);

}  // namespace snugfit
