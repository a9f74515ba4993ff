// The figures that the JSON report and the page's data share, as members of an object, without its braces.
#pragma once

#include <string>

#include "tools/report/report.h"

namespace snugfit {

[[nodiscard]] std::string usage_fields(const Usage& usage, bool placed);

// `more_at_peak` is further members of the object "at_peak".
[[nodiscard]] std::string pool_fields(const Report& report, PoolIndex pool, const std::string& more_at_peak);

}  // namespace snugfit
