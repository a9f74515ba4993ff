#include "tools/cli/batch_inputs.h"

#include <map>

#include "io/file_error.h"
#include "io/problem_folder.h"
#include "io/text/text.h"
#include "tools/cli/batch_record.h"

namespace snugfit::cli {
namespace {

namespace fs = std::filesystem;

void require_separate_plans(const std::vector<BatchFile>& files, const fs::path& output) {
  const auto place_of = [](const fs::path& path) {
    std::error_code unreachable;  // reported in its turn
    const fs::path place = fs::weakly_canonical(fs::absolute(path), unreachable);
    return unreachable ? path : place;
  };
  std::map<fs::path, std::string> taken;
  for (const BatchFile& file : files) taken.emplace(place_of(file.path), "the problem " + file.path);
  for (const BatchFile& file : files) {
    const auto [holder, is_new] = taken.emplace(place_of(output / file.name), "the plan for " + file.path);
    if (!is_new) throw FileError(file.path, "its plan would replace " + holder->second);
    std::error_code unreachable;
    if (fs::exists(output / file.name, unreachable) && !fs::exists(record_path(output, file.name), unreachable)) {
      throw FileError(file.path, "its plan would replace " + (output / file.name).string() +
                                     ", which no batch wrote; move that file, or give another --output");
    }
  }
}

}  // namespace

std::vector<BatchFile> batch_files(std::span<const std::string> paths, const std::optional<std::string>& output) {
  std::vector<BatchFile> files;
  for (const std::string& path : paths) {
    if (path == "-") throw std::invalid_argument("standard input cannot be mixed with files");
    if (lower_case(path).ends_with(".jsonl")) throw FileError(path, "give JSON Lines on standard input, with <");
    if (std::error_code unreachable; !fs::is_directory(path, unreachable)) {
      files.push_back({path, fs::path(path).filename()});
      continue;
    }
    const fs::path prefix = paths.size() == 1 ? fs::path() : fs::canonical(path).filename();
    for (const fs::path& file : problems_under(path, output)) {
      files.push_back({file, prefix / file.lexically_relative(path)});
    }
  }
  if (output) require_separate_plans(files, *output);
  return files;
}

}  // namespace snugfit::cli
