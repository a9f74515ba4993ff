#include "library/replay.h"

#include <utility>

#include "io/native_format.h"
#include "io/problem_file.h"

namespace snugfit {

void dump(const std::string& path, const Problem& problem, const Options& options) {
  validate(problem);
  OutputFile output(path);
  write_native_problem(problem, StoredOptions::of(options), output);
  output.commit();
}

Loaded load(const std::string& path) {
  Notes notes;
  ProblemFile file = read_problem(path, notes);
  return {std::move(file.problem), file.options.under(Options()), std::move(notes)};
}

}  // namespace snugfit
