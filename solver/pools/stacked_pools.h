// A first plan where every pool is nearly full: the pools are stacked in one address space, with barriers between them,
// and the engine packs that. The most preferred pool lies on top, where the engine puts the short-lived buffers.
#pragma once

#include <optional>
#include <vector>

#include "solver/budget.h"
#include "solver/pools/assignment.h"

namespace snugfit {

struct StackedPlan {
  Ranks ranks;
  std::vector<Bytes> offsets;  // empty if a buffer fell in a pool that it may not use
};

// Nothing if a pool has no capacity, or no fit was found.
[[nodiscard]] std::optional<StackedPlan> stack_pools(const Assignments& assignments, Budget budget);

}  // namespace snugfit
