#include "io/input_guard.h"

#include <sys/stat.h>
#include <unistd.h>

#include "io/file_error.h"

namespace snugfit {
namespace {

// Only a regular file has contents to lose.
std::optional<std::pair<dev_t, ino_t>> inode_of(const std::string& path, int standard_stream) {
  struct stat status {};
  const int failed = path == "-" ? ::fstat(standard_stream, &status) : ::stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

InputGuard::InputGuard(std::initializer_list<std::optional<std::string>> inputs) {
  for (const std::optional<std::string>& input : inputs) {
    if (input) add(*input);
  }
}

void InputGuard::add(const std::string& input) {
  if (const auto inode = inode_of(input, STDIN_FILENO)) {
    inputs_.emplace(*inode, input == "-" ? "the file on standard input" : "the input " + input);
  }
}

bool InputGuard::guards(const std::string& output) const {
  const auto inode = inode_of(output, STDOUT_FILENO);
  return inode && inputs_.contains(*inode);
}

void InputGuard::require_distinct(const std::optional<std::string>& output) const {
  if (!output || !guards(*output)) return;
  throw FileError(*output == "-" ? "standard output" : *output,
                  "this would replace " + inputs_.at(*inode_of(*output, STDOUT_FILENO)) + "; write to another file");
}

}  // namespace snugfit
