// Shares effort among ways of working: each gets its base share, and many times that while it gains most for its
// effort.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/effort.h"

namespace snugfit {

// How much of a distance has gone, in 1/1024ths.
[[nodiscard]] inline int gain_of(std::int64_t before, std::int64_t after) {
  if (after >= before || before <= 0) return 0;
  const std::int64_t scale = (before >> 40) + 1;
  return 1 + static_cast<int>((before - std::max<std::int64_t>(after, 0)) / scale * 1024 / (before / scale));
}

class Bandit {
 public:
  // An arm whose least turn is long waits until the others have had as much for their shares.
  void add_arm(int share, Ticks delay) { arms_.push_back({.share = share, .debt = delay / share}); }
  void retire(int arm) { arms_[arm].debt = kRetired; }
  [[nodiscard]] bool all_retired() const { return arms_.empty() || arms_[pick()].debt == kRetired; }

  [[nodiscard]] Ticks spent(int arm) const { return arms_[arm].spent; }
  [[nodiscard]] int pick() const {
    return static_cast<int>(std::ranges::min_element(arms_, {}, &Arm::debt) - arms_.begin());
  }

  // The arm has just made lasting progress. The arms that made the last few such steps get more, however long ago.
  void credit(int arm) {
    for (Arm& each : arms_) each.credit -= each.credit / kMemory;
    arms_[arm].credit += kAllCredit / kMemory;
  }

  void record(int arm, Ticks ticks, int gain) {
    Arm& played = arms_[arm];
    played.spent += ticks;
    played.recent_ticks += ticks - played.recent_ticks / kMemory;
    played.recent_gain += (std::int64_t{gain} << 6) - (played.recent_gain + kMemory - 1) / kMemory;
    total_ += ticks;
    // A gain earns the whole boost only if it would close the distance in a few times the effort so far.
    std::int64_t best_yield = Arm{.recent_ticks = kHorizon * total_, .recent_gain = 1024 << 6}.yield() + 1;
    for (const Arm& each : arms_) best_yield = std::max(best_yield, each.debt == kRetired ? 0 : each.yield());
    const std::int64_t boost =
        std::max(kBoost * played.yield() / best_yield, kBoostForCredit * played.credit / kAllCredit);
    played.debt += ticks / (played.share * (1 + boost)) + 1;
  }

 private:
  static constexpr Ticks kRetired = std::numeric_limits<Ticks>::max();
  static constexpr int kMemory = 4;  // in turns
  static constexpr int kBoost = 15;
  static constexpr int kBoostForCredit = 7;
  static constexpr int kHorizon = 4;
  static constexpr int kAllCredit = 1024;

  struct Arm {
    std::int64_t share = 1;
    Ticks debt = 0;  // effort over share; the least goes next
    Ticks spent = 0;
    Ticks recent_ticks = 0;
    std::int64_t recent_gain = 0;
    std::int64_t credit = 0;

    [[nodiscard]] std::int64_t yield() const { return (recent_gain << 24) / (recent_ticks / kMicrosecond + 1); }
  };

  std::vector<Arm> arms_;
  Ticks total_ = 0;
};

}  // namespace snugfit
