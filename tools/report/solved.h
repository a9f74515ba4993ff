// The report of a solve.
#pragma once

#include <optional>
#include <string>

#include "api/explain.h"
#include "tools/report/report.h"

namespace snugfit {

// Without a plan it gives `why`, and draws the placement over the capacity if that has one.
[[nodiscard]] Report report_of(const Problem& problem, const Result& result, const Explanation& why,
                               std::optional<Bytes> capacity, std::string title = ReportOptions().title);

}  // namespace snugfit
