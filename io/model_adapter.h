// Tells models, which the Python package reads, from problems.
#pragma once

#include <string>
#include <string_view>

namespace snugfit {

// The module of the Python package that reads this file or folder, such as "onnx"; empty if there is none.
// It goes by the name's ending, and then by the first bytes. A pipe or a device is never opened.
[[nodiscard]] std::string_view model_adapter(const std::string& path);

}  // namespace snugfit
