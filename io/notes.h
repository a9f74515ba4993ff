// What a reader passed over, one line each, for the user to see.
#pragma once

#include <string>
#include <vector>

namespace snugfit {

using Notes = std::vector<std::string>;

}  // namespace snugfit
