// What one algorithm did on one problem, and the JSON Lines file that keeps it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.h"

namespace snugfit {

inline constexpr std::string_view kOwnAlgorithm = "snugfit";

// The first two have a checked plan that fits.
enum class RunOutcome { kOptimal, kFeasible, kOverflows, kInfeasible, kUnknown, kInvalid, kSkipped };
inline constexpr std::array<std::string_view, 7> kOutcomeNames{"optimal", "feasible", "overflows", "infeasible",
                                                               "unknown", "invalid",  "skipped"};

[[nodiscard]] constexpr std::string_view name_of(RunOutcome outcome) {
  return kOutcomeNames[static_cast<std::size_t>(outcome)];
}

struct Run {
  std::string problem;
  std::string fingerprint;
  std::int64_t buffers = 0;
  Bytes load = 0;
  std::optional<Bytes> capacity{};

  std::string algorithm{};
  std::optional<double> time_limit{};
  std::optional<std::int64_t> work_limit{};
  std::uint64_t seed = 0;
  std::int64_t repetition = 0;

  RunOutcome outcome = RunOutcome::kUnknown;
  std::string reason{};         // why it was skipped, or is invalid
  std::optional<Bytes> peak{};  // of a plan that is valid or only overflows
  std::optional<Cost> reuse_cost{};
  std::optional<double> seconds{};  // the check included; unknown for another tool's plan

  [[nodiscard]] bool fits() const { return outcome <= RunOutcome::kFeasible; }
};

// One object and a line end.
[[nodiscard]] std::string json_line(const Run& run);

// Throws FileError.
[[nodiscard]] std::vector<Run> read_runs(const std::string& path);

}  // namespace snugfit
