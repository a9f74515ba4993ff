// The lines of standard input, as they come.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace snugfit::cli {

// Never waits for long, so that results go out while a slow writer is silent.
class InputLines {
 public:
  // Nothing if no whole line came in time. A line past `most_bytes` is cut to one byte more. Throws FileError.
  std::optional<std::string> next(std::chrono::milliseconds patience, std::size_t most_bytes);
  [[nodiscard]] bool ended() const { return closed_ && unread_.empty() && line_.empty(); }

 private:
  bool refill(std::chrono::milliseconds patience);

  std::string block_ = std::string(std::size_t{64} << 10, '\0');
  std::string_view unread_;
  std::string line_;
  bool closed_ = false;
};

}  // namespace snugfit::cli
