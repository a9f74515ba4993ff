// MiniMalloc's CSV for problems and plans, which docs/csv-format.md describes. The readers throw FileError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file_contents.h"
#include "io/input_file.h"
#include "io/notes.h"
#include "io/read_options.h"
#include "io/sink.h"

namespace snugfit {

// The result has passed validate(), has distinct ids, and leaves empty each optional column that no row uses.
[[nodiscard]] Problem read_problem_csv(InputFile file, Notes& notes, UpperBound upper = UpperBound::kUnstated);
[[nodiscard]] inline Problem read_problem_csv(const std::string& path, Notes& notes) {
  return read_problem_csv(InputFile(path), notes);
}

// From here on, the problem is no graph.

// These need only the columns id and offset. `problem_upper` is how the problem was read: a plan may repeat its times.
[[nodiscard]] MatchedPlan read_plan_csv(InputFile file, const Problem& problem, Notes& notes,
                                        UpperBound problem_upper = UpperBound::kUnstated);
[[nodiscard]] std::vector<Bytes> read_hints_csv(InputFile file, const Problem& problem, Notes& notes);

// The columns are id,lower,upper,size, then alignment, hint and gaps where any row uses them, then offset. Some
// compilers read them by position. A plan that passes a capacity is marked by a last column, overflow, with each
// buffer's bytes past it. Throws std::invalid_argument for an id with a NUL byte.
void write_plan_csv(const Problem& problem, std::span<const Bytes> offsets, Sink& sink,
                    std::optional<Bytes> passed_capacity = std::nullopt);
// The same, with the pins as offsets, if there are any, and `end` for `upper` if that would be refused as ambiguous.
void write_problem_csv(const Problem& problem, Sink& sink);

// For the stand-in for MiniMalloc, whose reading is laxer and keeps the bytes of ids. The problem's names are cells,
// ready to be written, and need not be distinct.
[[nodiscard]] Problem read_minimalloc_csv(InputFile file, Notes& notes);
void write_minimalloc_plan(const Problem& problem, std::span<const Bytes> offsets, Sink& sink);

}  // namespace snugfit
