// Lays out the buffers of one arena. Nothing here depends on MLIR.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api/explain.h"

namespace snugfit::plugin {

enum class Algorithm { kSnugfit, kTrivial, kBestFit };

struct Arena {
  std::vector<Bytes> offsets;
  Bytes size = 0;
  Bytes alignment = 1;
  std::optional<Bytes> lower_bound;  // proved, if the solver ran
  Explanation overflow;              // if the solver fits no plan in the capacity
};

// The plan is checked, and may be larger than `capacity`. The solver's is never larger than best fit's.
// Throws if the problem is past a limit.
[[nodiscard]] Arena plan_arena(const Problem& problem, Algorithm algorithm, std::optional<Bytes> capacity,
                               std::optional<std::int64_t> work_limit);

}  // namespace snugfit::plugin
