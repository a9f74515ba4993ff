// The part of the checker that sweeps time, keeping the live address ranges in order.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/problem.h"

namespace snugfit::checking {

using Fault = std::optional<std::string>;

// A plan, with what says which of its buffers may share bytes.
struct PlanView {
  const Problem& problem;
  std::span<const Bytes> offsets;
  std::span<const PoolIndex> pools;
  std::vector<std::size_t> groups;                              // by buffer; empty if there are no aliases
  std::vector<std::pair<std::size_t, std::size_t>> exclusions;  // sorted, the lower index first

  [[nodiscard]] PoolIndex pool_of(std::size_t buffer) const {
    if (!pools.empty()) return pools[buffer];
    return problem.allowed_pools.empty() ? 0 : problem.allowed_pools[buffer][0];
  }
  [[nodiscard]] std::size_t group_of(std::size_t buffer) const { return groups.empty() ? buffer : groups[buffer]; }
  [[nodiscard]] bool excluded(std::size_t a, std::size_t b) const {
    return std::ranges::binary_search(exclusions, std::pair(std::min(a, b), std::max(a, b)));
  }
  [[nodiscard]] bool live_buffers_may_share() const { return !groups.empty() || !exclusions.empty(); }
};

struct Sweep {
  Fault fault;
  Bytes load = 0;
};

// `find_overlap` needs every offset to be in range.
[[nodiscard]] Sweep sweep_pool(const PlanView& plan, PoolIndex pool, bool find_overlap);

}  // namespace snugfit::checking
