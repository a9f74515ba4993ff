// Problems and plans in any of the formats. Every function throws FileError, and "-" is standard input.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_contents.h"
#include "io/input_file.h"
#include "io/notes.h"
#include "io/output_file.h"

namespace snugfit {

// Tells the format by the content. `architecture` is the path of a chip to bind the problem to.
[[nodiscard]] ProblemFile read_problem(const std::string& path, Notes& notes,
                                       const std::optional<std::string>& architecture = std::nullopt,
                                       const ReadOptions& options = {});
[[nodiscard]] ProblemFile read_problem(InputFile file, Notes& notes, std::optional<InputFile> architecture = {},
                                       const ReadOptions& options = {});
// The same, for either JSON format held in memory. `name` stands for the file in messages.
[[nodiscard]] ProblemFile parse_problem_json(std::string_view text, const std::string& name,
                                             const std::optional<std::string>& architecture = std::nullopt,
                                             const ReadOptions& options = {});

// In the problem's own format.
void write_plan(const ProblemFile& file, const PlanToWrite& plan, Sink& sink);

// The plan may be in any format that can name the problem's buffers.
[[nodiscard]] MatchedPlan read_plan(InputFile plan, const ProblemFile& file, Notes& notes);
[[nodiscard]] inline MatchedPlan read_plan(const std::string& path, const ProblemFile& file, Notes& notes) {
  return read_plan(InputFile(path), file, notes);
}
// The problem's hints, with the plan's offsets and pools laid over them. Ids may be missing or extra.
[[nodiscard]] Hints read_hints(InputFile plan, const ProblemFile& file, Notes& notes);

}  // namespace snugfit
