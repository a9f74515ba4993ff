// MiniMalloc's command line.
#pragma once

#include <string>

#include "api/solve.h"

namespace snugfit::minimalloc {

struct Request {
  std::string input;
  std::string output;  // may be empty
  bool validate = false;
  bool print_solution = false;
  bool help = false;
  Options options;
};

// Throws std::invalid_argument.
[[nodiscard]] Request parse_flags(int argc, char** argv);

[[nodiscard]] std::string help_text();

}  // namespace snugfit::minimalloc
