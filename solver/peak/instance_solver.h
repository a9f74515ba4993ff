// Solves a lowered instance: splits it, and runs rounds over its parts until there is a verdict or a limit.
//
// The parts share no time, so the peak is the highest of their peaks, and the bound the highest of their bounds.
#pragma once

#include <functional>
#include <optional>

#include "core/device.h"
#include "core/rules.h"
#include "core/search_stats.h"
#include "solver/improver.h"

namespace snugfit {

struct Job {
  Height least_peak = 0;  // what the peak is at least, whatever the blocks do
  std::optional<Height> capacity;
  bool minimize = true;
  Ticks work_limit = 0;
  Rules rules;
  Device device = Device::kCpu;
  std::uint64_t seed = 0;
  std::function<void(Height peak, Height lower_bound)> on_round;
};

struct Outcome {
  Incumbent incumbent;
  Ticks ticks = 0;
  SearchStats stats;           // its methods add up to `ticks`
  bool finished = false;       // what the job asked for was found or refuted
  bool interrupted = false;    // by the clock or a cancel
  bool out_of_memory = false;  // the incumbent is the best from before that
};

[[nodiscard]] Outcome solve_instance(Instance instance, const Job& job, Scheduler& scheduler);

}  // namespace snugfit
