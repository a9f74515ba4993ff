// The exit statuses that scripts rely on.
#pragma once

#include "api/solve.h"

namespace snugfit::cli {

enum class ExitStatus {
  kSuccess = 0,
  kRefuted = 1,  // no plan fits, or the plan is invalid
  kError = 2,    // bad input or usage, or the output could not be written
  kUnknown = 3,  // no plan that fits, and no proof
};

[[nodiscard]] inline ExitStatus exit_status_of(const Result& result) {
  if (result.has_plan()) return ExitStatus::kSuccess;
  return result.status == Status::kInfeasible ? ExitStatus::kRefuted : ExitStatus::kUnknown;
}

}  // namespace snugfit::cli
