// Takes a solve out of a program, so that `snugfit solve FILE` repeats it.
#pragma once

#include <string>
#include <vector>

#include "api/solve.h"
#include "io/file_error.h"
#include "io/read_options.h"

namespace snugfit {

// Writes Snugfit's JSON, with the options that decide the plan. A file is replaced whole or not at all, and only
// if it is empty or such a problem itself. Throws InvalidProblem, FileError, or std::invalid_argument for a name that
// is not UTF-8.
void dump(const std::string& path, const Problem& problem, const Options& options = {});

struct Loaded {
  Problem problem;
  Options options;                 // those that the file carries
  std::vector<std::string> notes;  // what the reader passed over
};

// Reads any format that the command does. Throws FileError.
[[nodiscard]] Loaded load(const std::string& path, const ReadOptions& reading = {});

}  // namespace snugfit
