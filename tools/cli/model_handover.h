// Models are read in Python, which then runs this command on the problem that it makes of them.
#pragma once

#include <span>

namespace snugfit::cli {

// Returns only if the command line has no model for its input. Throws if Python cannot be started.
void hand_over_if_model(std::span<char* const> arguments);

}  // namespace snugfit::cli
