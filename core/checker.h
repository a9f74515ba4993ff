// Checks a plan against the problem as its user stated it, sharing no logic with the solver.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/problem.h"

namespace snugfit {

struct CheckResult {
  std::optional<std::string> fault;  // the first one found, naming the buffers; none if the plan is valid
  bool only_overflows = false;       // the plan's one fault is that it passes a capacity
  Bytes peak = 0;                    // the largest offset + size or reserved address, summed over the pools
  Bytes load = 0;  // the most bytes live at one time, likewise; 0 with clocks, or if live buffers may share
  std::vector<Bytes> pool_peaks;
  TermValues values;  // meaningful if the plan is valid, or only overflows
};

// O(n log n). The problem must have passed validate(); the plan may be anything. `capacity` limits every pool. With no
// `pools`, each buffer is in the one that it prefers. With no `order`, a graph's operators run as they are listed.
[[nodiscard]] CheckResult check(const Problem& problem, std::span<const Bytes> offsets,
                                std::optional<Bytes> capacity = std::nullopt, std::span<const PoolIndex> pools = {},
                                std::span<const std::size_t> order = {});

}  // namespace snugfit
