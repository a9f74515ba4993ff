#include "tools/cli/input_lines.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "io/file_error.h"

namespace snugfit::cli {

bool InputLines::refill(std::chrono::milliseconds patience) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (closed_ || ::poll(&input, 1, static_cast<int>(patience.count())) <= 0) return false;
  const ssize_t count = ::read(STDIN_FILENO, block_.data(), block_.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) throw_system_error("standard input", "cannot read");
  closed_ = count == 0;
  unread_ = {block_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  return count > 0;
}

std::optional<std::string> InputLines::next(std::chrono::milliseconds patience, std::size_t most_bytes) {
  if (unread_.empty() && !refill(patience)) {
    return closed_ && !line_.empty() ? std::optional(std::exchange(line_, {})) : std::nullopt;
  }
  const std::size_t end = unread_.find('\n');
  line_ += unread_.substr(0, std::min(end, most_bytes + 1 - line_.size()));
  unread_.remove_prefix(end == std::string_view::npos ? unread_.size() : end + 1);
  return end == std::string_view::npos ? std::nullopt : std::optional(std::exchange(line_, {}));
}

}  // namespace snugfit::cli
