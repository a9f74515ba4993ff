#include "api/replay.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "io/json/native_format.h"
#include "io/problem_file.h"

namespace snugfit {
namespace {

// A dump cannot hold all of any other file, such as the extra columns of the CSV that its problem came from.
bool may_replace(const std::string& path) {
  std::error_code no_regular_file;
  if (std::filesystem::file_size(path, no_regular_file) == 0 || no_regular_file) return true;
  return InputFile(path).peek().find(R"("snugfit":)") != std::string_view::npos;
}

}  // namespace

void dump(const std::string& path, const Problem& problem, const Options& options) {
  validate(problem);
  OutputFile output(path);
  if (!output.is_standard_output() && !may_replace(path)) {
    throw FileError(path, "a dump replaces only a problem in Snugfit's JSON; remove this file, or choose another path");
  }
  write_native_problem(problem, options, output);
  output.commit();
}

Loaded load(const std::string& path, const ReadOptions& reading) {
  Notes notes;
  ProblemFile file = read_problem(path, notes, std::nullopt, reading);
  return {std::move(file.problem), std::move(file.options), std::move(notes)};
}

}  // namespace snugfit
