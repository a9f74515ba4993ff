// The problems that a folder stands for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace snugfit {

// The .csv and .json files under it, sorted, leaving out what is hidden or in the folder `skipped`. Throws FileError if
// there are none.
[[nodiscard]] std::vector<std::filesystem::path> problems_under(const std::filesystem::path& folder,
                                                                const std::optional<std::string>& skipped = {});

}  // namespace snugfit
