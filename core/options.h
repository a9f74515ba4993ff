// What a caller asks of a solve, besides the problem.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "core/device.h"
#include "core/problem.h"
#include "core/rules.h"

namespace snugfit {

struct Progress {
  Bytes peak = 0;  // of the best plan so far, which may exceed the capacity
  Bytes lower_bound = 0;
  double seconds = 0;
  Term term = Term::kTotalPeak;  // what is being lowered
  Cost value = 0;                // of that term, in the best plan so far
};

struct Options {
  std::optional<Bytes> capacity;  // limits every pool, on top of its own
  bool minimize = false;          // go on after the first plan within the capacity; implied when there is none
  bool reorder = false;           // choose the order of a graph's operators too

  // With neither limit, the solver stops on a work limit that grows with the problem.
  std::optional<std::chrono::duration<double>> time_limit;
  std::optional<std::int64_t> work_limit;  // a unit is roughly a microsecond of one core

  int threads = 0;  // 0: all cores
  std::uint64_t seed = 0;
  Device device = Device::kAuto;
  Rules rules;

  // Called after improvements and between rounds of search, one call at a time, from any of the solver's threads.
  std::function<void(const Progress&)> on_progress;
  // Setting it, from another thread or a signal handler, acts as a limit reached.
  const std::atomic<bool>* cancel = nullptr;
};

}  // namespace snugfit
