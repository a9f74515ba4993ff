// What all the problems of one `snugfit batch` share.
#pragma once

#include <optional>
#include <string>

#include "io/read_options.h"
#include "tools/cli/search_flags.h"

namespace snugfit::cli {

struct BatchSetting {
  SearchFlags search;
  ReadOptions reading;
  std::optional<std::string> architecture;
  std::optional<std::string> output;  // the folder for plans; without one, they go in the lines
};

}  // namespace snugfit::cli
