#include "tools/cli/progress_line.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

#include "core/util/digits.h"

namespace snugfit::cli {
namespace {

constexpr double kUpdateSeconds = 0.1;
constexpr const char* kEraseLine = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize window{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine() : enabled_(::isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() { erase(); }

void ProgressLine::erase() {
  if (std::exchange(shown_, false)) std::fputs(kEraseLine, stderr);
}

void ProgressLine::update(const Progress& progress) {
  const std::string term = progress.term == Term::kTotalPeak
                               ? ""
                               : fmt::format("{} {}  ", name_of(progress.term), group_digits(progress.value));
  show(progress.seconds, fmt::format("{:.1f} s  {}peak {}  bound {}  (Ctrl-C stops here)", progress.seconds, term,
                                     group_digits(progress.peak), group_digits(progress.lower_bound)));
}

void ProgressLine::show(double seconds, const std::string& line) {
  if (seconds < next_update_seconds_) return;
  next_update_seconds_ = seconds + kUpdateSeconds;
  shown_ = true;
  // A line that wraps could not be erased.
  std::fputs((kEraseLine + line.substr(0, terminal_columns() - 1)).c_str(), stderr);
}

}  // namespace snugfit::cli
