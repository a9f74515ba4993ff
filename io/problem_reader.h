// Reads a problem from MiniMalloc's CSV.
#pragma once

#include <string>

#include "core/problem.h"
#include "io/input_file.h"
#include "io/notes.h"

namespace snugfit {

// The result has passed validate(), has distinct ids, and leaves empty each optional column
// that no row uses. Throws FileError.
[[nodiscard]] Problem read_problem_csv(InputFile file, Notes& notes);
[[nodiscard]] inline Problem read_problem_csv(const std::string& path, Notes& notes) {
  return read_problem_csv(InputFile(path), notes);
}

}  // namespace snugfit
