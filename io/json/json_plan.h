// Plans as JSON: Snugfit's own, which names buffers and pools, and dsa-solver's solutions, which give their ids.
#pragma once

#include <vector>

#include "io/file_contents.h"
#include "io/json/json.h"
#include "io/notes.h"
#include "io/sink.h"

namespace snugfit {

// A solution for a problem in dsa-solver's format, and Snugfit's own form for any other.
void write_json_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink);

[[nodiscard]] MatchedPlan read_json_plan(JsonDocument& document, const ProblemFile& file);
[[nodiscard]] Hints read_json_hints(JsonDocument& document, const ProblemFile& file, Notes& notes);

}  // namespace snugfit
