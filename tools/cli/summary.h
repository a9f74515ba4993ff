// The summaries of `solve` and `check`, for people and as JSON. Each ends with a line end.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "api/explain.h"
#include "core/checker.h"
#include "io/json/json_writer.h"

namespace snugfit::cli {

struct SolveSummary {
  const Problem& problem;
  const Result& result;
  const std::optional<Explanation>& explanation;
  std::optional<Bytes> capacity;
  double seconds;      // everything between reading and writing
  bool stats = false;  // also says where the search spent its work
  bool reorder = false;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
  void write_fields(JsonWriter& json) const;  // of that object

  [[nodiscard]] std::int64_t pinned() const {
    return std::ssize(problem.pin) - std::ranges::count(problem.pin, kNoOffset);
  }
  // The fewest operators that must be taken out of the listed order and put back to make the plan's.
  [[nodiscard]] std::int64_t moved() const;
};

struct CheckSummary {
  const Problem& problem;
  const CheckResult& result;
  std::optional<Bytes> capacity;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

  // The checker cannot tell the load where live buffers may share bytes, or there are several streams.
  [[nodiscard]] bool knows_load() const { return result.load > 0 || (!result.fault && result.peak == 0); }
};

}  // namespace snugfit::cli
