// Reads the package's Python objects. Each function needs the GIL, and names the field that it cannot read.
#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "api/solve.h"
#include "io/read_options.h"
#include "python/native/values.h"

namespace snugfit::python {

// In the order of the enumeration.
inline constexpr std::array kStatusNames{"optimal", "feasible", "infeasible", "unknown"};

[[nodiscard]] std::vector<PoolIndex> pool_indexes_of(nb::handle values, const char* field,
                                                     std::optional<std::int64_t> for_none = std::nullopt);

[[nodiscard]] Problem problem_of(nb::handle object);
// Leaves `cancel` to the caller. The dictionary must outlive any solve that uses its `on_progress`.
[[nodiscard]] Options options_of(const nb::dict& keywords);
[[nodiscard]] UpperBound upper_bound_of(nb::handle value);
// All but the plan, which is what explain() needs.
[[nodiscard]] Result verdict_of(nb::handle object);

}  // namespace snugfit::python
