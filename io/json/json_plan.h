// Plans as JSON: Snugfit's own, which names buffers and pools, and schema v1's solutions, which give their ids.
#pragma once

#include <vector>

#include "io/file_contents.h"
#include "io/json/json.h"
#include "io/notes.h"
#include "io/sink.h"

namespace snugfit {

// A solution for a schema-v1 problem, and Snugfit's own form for any other.
void write_json_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink);

[[nodiscard]] MatchedPlan read_json_plan(JsonDocument& document, const ProblemFile& file);
[[nodiscard]] Hints read_json_hints(JsonDocument& document, const ProblemFile& file, Notes& notes);

}  // namespace snugfit
