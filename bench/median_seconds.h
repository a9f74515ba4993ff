// The median time of a call.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace snugfit {

// A quick call is repeated further, until it has run for long enough to be warm.
template <class Call>
[[nodiscard]] double median_seconds(int calls, const Call& call) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> seconds;
  const auto warm = Clock::now() + std::chrono::milliseconds(10);
  while (seconds.empty() || std::ssize(seconds) < calls || Clock::now() < warm) {
    const auto start = Clock::now();
    call();
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace snugfit
