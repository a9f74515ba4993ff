// Reads a CSV plan, matching its rows to a problem's buffers by id. Only `id` and `offset` are required.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"
#include "io/input_file.h"
#include "io/notes.h"

namespace snugfit {

struct MatchedPlan {
  std::vector<Bytes> offsets;    // in the problem's order
  std::vector<PoolIndex> pools;  // likewise; empty if the plan names none
  // Why this is not a plan for the problem: a missing, extra or repeated buffer, or another lifetime or size.
  std::optional<std::string> mismatch;
};

// Throws FileError for a file that is not a plan at all.
[[nodiscard]] MatchedPlan read_plan_csv(InputFile file, const Problem& problem, Notes& notes);

// The problem's hint column, with the plan's offsets laid over it. The plan may be for an older problem, so ids may be
// missing or extra. Throws FileError.
[[nodiscard]] std::vector<Bytes> read_hints_csv(InputFile file, const Problem& problem, Notes& notes);

}  // namespace snugfit
