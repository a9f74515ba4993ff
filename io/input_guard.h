// Keeps a command from writing over a file that it reads.
#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace snugfit {

// Knows files by their inodes, so links and redirected streams hide nothing. "-" is the standard stream.
class InputGuard {
 public:
  InputGuard(std::initializer_list<std::optional<std::string>> inputs = {});

  void add(const std::string& input);

  [[nodiscard]] bool guards(const std::string& output) const;
  // Throws FileError if the output is one of the inputs.
  void require_distinct(const std::optional<std::string>& output) const;

 private:
  std::map<std::pair<dev_t, ino_t>, std::string> inputs_;
};

}  // namespace snugfit
