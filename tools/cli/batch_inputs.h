// The files that `snugfit batch` solves, and the names of their plans.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace snugfit::cli {

struct BatchFile {
  std::string path;
  std::filesystem::path name;  // of its plan, under the output folder
};

// The files, and the .csv and .json files under the folders, leaving out hidden ones and the `output` folder. Throws
// if there is an output folder in which a plan would replace a problem, another plan or a file that no batch wrote.
[[nodiscard]] std::vector<BatchFile> batch_files(std::span<const std::string> paths,
                                                 const std::optional<std::string>& output);

}  // namespace snugfit::cli
