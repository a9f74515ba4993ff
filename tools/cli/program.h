// What both commands do around their work, so that no fault ends in silence or in success.
#pragma once

#include <functional>

namespace snugfit::cli {

// Returns what `work` returns. If it throws, on any thread, prints one line and gives `error_status`.
[[nodiscard]] int run_program(const char* name, int error_status, const std::function<int()>& work);

}  // namespace snugfit::cli
