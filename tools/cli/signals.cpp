#include "tools/cli/signals.h"

#include <chrono>
#include <csignal>
#include <cstdlib>

namespace snugfit::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Programs such as timeout(1) signal a process and then its group. Those two count as one.
constexpr std::chrono::milliseconds kEchoWindow{100};

std::atomic<bool> cancelled{false};
std::atomic<bool> terminated{false};
std::atomic<Clock::rep> first_signal_time{0};

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_interrupt(int signal) {
  if (signal == SIGTERM) terminated = true;
  const Clock::rep now = Clock::now().time_since_epoch().count();
  Clock::rep first = 0;
  if (first_signal_time.compare_exchange_strong(first, now)) {
    cancelled = true;
  } else if (Clock::duration(now - first) > kEchoWindow) {
    die_of(signal);
  }
}

}  // namespace

void report_write_failures_as_errors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::atomic<bool>& cancel_on_interrupt() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return cancelled;
}

void die_if_terminated() {
  if (!terminated) return;
  die_of(SIGTERM);
  std::_Exit(128 + SIGTERM);  // the first process of a container cannot die of its own signal
}

}  // namespace snugfit::cli
