// The one interface behind which every way of improving a part's plan or its bound lives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/search_stats.h"
#include "core/tuning.h"
#include "cpu/threads/scheduler.h"

namespace snugfit {

// What is known about an instance so far.
struct Incumbent {
  Offsets offsets;
  Height peak = kSky;
  Height lower_bound = 0;

  void offer(const Instance& instance, const Offsets& plan) {
    if (const Height plan_peak = instance.peak_of(plan); plan_peak < peak) {
      offsets = plan;
      peak = plan_peak;
    }
  }
  void refute(Height capacity) { lower_bound = std::max(lower_bound, capacity + 1); }
};

// How many slots to run after `spent` effort. One long search learns more than several short ones, so there is one
// slot until `alone`, and their number then grows far more slowly than the effort.
[[nodiscard]] inline int slots_after(Ticks spent, Ticks alone) {
  int slots = 1;
  for (; spent >= alone && slots < tuning::kMostSlots; spent /= tuning::kEffortPerSlotDoubling) slots *= 2;
  return slots;
}

// What an improver is asked to do in one round. None of it depends on the hardware.
struct Turn {
  Height goal;           // a peak this low ends the work
  bool must_fit;         // the goal is the user's capacity, so a higher plan is worth nothing in itself
  int slots;             // how many independent pieces of work to run
  Ticks ticks_per_slot;  // how long each should be
  Scheduler& scheduler;
  SearchStats& stats;
  Ticks ticks_left = kSky;  // under the work limit, for an improver that sizes its own rounds

  // Notes that slots of these lengths ran side by side, and returns their sum.
  [[nodiscard]] Ticks side_by_side(std::span<const Ticks> spent) const {
    const Ticks all = std::reduce(spent.begin(), spent.end());
    if (!spent.empty()) stats.hidden_ticks += all - std::ranges::max(spent);
    return all;
  }

  // The capacity whose refutation would end the work.
  [[nodiscard]] Height decisive_capacity(const Incumbent& incumbent) const {
    return must_fit ? goal : incumbent.peak - 1;
  }
};

class Improver {
 public:
  Improver() = default;
  Improver(const Improver&) = delete;
  Improver& operator=(const Improver&) = delete;
  virtual ~Improver() = default;

  // Works for about one turn, and returns the effort.
  virtual Ticks improve(Incumbent& incumbent, const Turn& turn) = 0;
  // The bandit's reward for the last turn, given what that gained on the peak. Both are as gain_of() measures them.
  [[nodiscard]] virtual int promise(int peak_gain) const { return peak_gain; }
  // It has stalled for so long that the instance seems not to suit it. It then gets far less effort.
  [[nodiscard]] virtual bool misplaced() const { return false; }
  // It has nothing more to try.
  [[nodiscard]] virtual bool exhausted() const { return false; }
};

}  // namespace snugfit
