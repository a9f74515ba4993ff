// The best bound on what one pool must evict, and the best choice by load, from relaxations of growing detail.
#pragma once

#include "solver/budget.h"
#include "solver/pools/spill_choice.h"

namespace snugfit {

// No choice costs less. It takes about as long as making the model did.
[[nodiscard]] Cost quick_spill_bound(const SpillModel& model);

class SpillChooser {
 public:
  explicit SpillChooser(const SpillModel& model) : model_(model) {}

  // The first call makes a choice, whatever the budget.
  void improve(Budget budget, std::uint64_t seed);

  // Both leave out the oversized groups.
  [[nodiscard]] Cost bound() const { return bound_; }
  [[nodiscard]] const Eviction& choice() const { return *choice_; }

 private:
  [[nodiscard]] bool is_open() const { return !choice_ || choice_->cost() > bound_; }
  bool relax(Budget& budget);
  bool offer(Eviction choice);

  const SpillModel& model_;
  Cost bound_ = 0;
  std::optional<Eviction> choice_;
  std::size_t next_ = 0;  // of the relaxations
  Ticks needed_ = 0;      // about what it takes
};

}  // namespace snugfit
