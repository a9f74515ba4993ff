#include "io/problem_folder.h"

#include <algorithm>

#include "io/file_error.h"
#include "io/text/text.h"

namespace snugfit {

std::vector<std::filesystem::path> problems_under(const std::filesystem::path& folder,
                                                  const std::optional<std::string>& skipped) {
  namespace fs = std::filesystem;
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    const std::string ending = lower_case(path.extension().string());
    std::error_code absent;
    const bool is_folder = entry->is_directory(absent);
    if (path.filename().string().starts_with('.') || (is_folder && skipped && fs::equivalent(path, *skipped, absent))) {
      entry.disable_recursion_pending();
    } else if (!is_folder && (ending == ".csv" || ending == ".json")) {
      found.push_back(path);
    }
  }
  if (found.empty()) throw FileError(folder, "there are no .csv or .json files in it");
  std::ranges::sort(found);
  return found;
}

}  // namespace snugfit
