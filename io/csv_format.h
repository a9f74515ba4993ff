// MiniMalloc's CSV for problems and plans, which docs/csv-format.md describes. The readers throw FileError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file_contents.h"
#include "io/input_file.h"
#include "io/notes.h"
#include "io/sink.h"

namespace snugfit {

// The result has passed validate(), has distinct ids, and leaves empty each optional column that no row uses.
[[nodiscard]] Problem read_problem_csv(InputFile file, Notes& notes);
[[nodiscard]] inline Problem read_problem_csv(const std::string& path, Notes& notes) {
  return read_problem_csv(InputFile(path), notes);
}

// These need only the columns id and offset.
[[nodiscard]] MatchedPlan read_plan_csv(InputFile file, const Problem& problem, Notes& notes);
[[nodiscard]] std::vector<Bytes> read_hints_csv(InputFile file, const Problem& problem, Notes& notes);

// The columns are id,lower,upper,size, then alignment, hint and gaps where any row uses them, then offset. Some
// compilers read them by position. A plan that passes a capacity is marked by a last column, overflow, with each
// buffer's bytes past it. Throws std::invalid_argument for an id with a NUL byte.
void write_plan_csv(const Problem& problem, std::span<const Bytes> offsets, Sink& sink,
                    std::optional<Bytes> passed_capacity = std::nullopt);
// The same, with the pins as offsets, if there are any.
void write_problem_csv(const Problem& problem, Sink& sink);

}  // namespace snugfit
