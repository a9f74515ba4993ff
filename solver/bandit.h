// Shares effort among searches, the *arms*: each gets its base share, and many times that while it gains most for its
// effort. The arm with the least effort per share goes next, as in Waldspurger and Weihl's stride scheduling, so none
// starves. It counts ticks and not time, so its choices are the same on every machine.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/effort.h"
#include "core/tuning.h"

namespace snugfit {

// How much of a distance has gone, in 1/1024ths.
[[nodiscard]] inline int gain_of(std::int64_t before, std::int64_t after) {
  if (after >= before || before <= 0) return 0;
  const std::int64_t scale = (before >> 40) + 1;
  return 1 + static_cast<int>((before - std::max<std::int64_t>(after, 0)) / scale * 1024 / (before / scale));
}

class Bandit {
 public:
  // The arm starts as if it had already spent `delay`, so that cheaper ones go first.
  void add_arm(int share, Ticks delay) { arms_.push_back({.share = share, .debt = delay / share}); }
  void retire(int arm) { arms_[arm].debt = kRetired; }
  [[nodiscard]] bool all_retired() const { return arms_.empty() || arms_[pick()].debt == kRetired; }

  [[nodiscard]] Ticks spent(int arm) const { return arms_[arm].spent; }
  [[nodiscard]] int pick() const {
    return static_cast<int>(std::ranges::min_element(arms_, {}, &Arm::debt) - arms_.begin());
  }

  // The arm has just made lasting progress. The arms that made the last few such steps get more, however long ago.
  void credit(int arm) {
    for (Arm& each : arms_) each.credit -= each.credit / tuning::kBanditMemory;
    arms_[arm].credit += kAllCredit / tuning::kBanditMemory;
  }

  void record(int arm, Ticks ticks, int gain) {
    Arm& played = arms_[arm];
    played.spent += ticks;
    played.recent_ticks += ticks - played.recent_ticks / tuning::kBanditMemory;
    played.recent_gain +=
        (std::int64_t{gain} << 6) - (played.recent_gain + tuning::kBanditMemory - 1) / tuning::kBanditMemory;
    total_ += ticks;
    // A gain earns the whole boost only if it would close the distance in a few times the effort so far.
    std::int64_t best_yield =
        Arm{.recent_ticks = tuning::kBanditHorizon * total_, .recent_gain = 1024 << 6}.yield() + 1;
    for (const Arm& each : arms_) best_yield = std::max(best_yield, each.debt == kRetired ? 0 : each.yield());
    const std::int64_t boost = std::max(tuning::kBanditBoost * played.yield() / best_yield,
                                        tuning::kBanditCreditBoost * played.credit / kAllCredit);
    played.debt += ticks / (played.share * (1 + boost)) + 1;
  }

 private:
  static constexpr Ticks kRetired = std::numeric_limits<Ticks>::max();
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
