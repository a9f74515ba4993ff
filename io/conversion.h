// Writes a problem in any format, and says beforehand what that format would lose.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/problem_file.h"

namespace snugfit {

struct Loss {
  std::string_view name;  // one word, such as "displacements"
  bool is_constraint;     // losing it changes which plans are valid or best
};

// What the problem has and the format cannot say.
[[nodiscard]] std::vector<Loss> losses_of(const ProblemFile& file, Format format);

// Leaves out what losses_of() names; a graph then runs as it is listed. `instance` names a new problem in dsa-solver's
// format. Throws FileError, or std::invalid_argument for a buffer that the format cannot hold at all.
void write_problem(const ProblemFile& file, Format format, const std::string& instance, Sink& sink);

}  // namespace snugfit
