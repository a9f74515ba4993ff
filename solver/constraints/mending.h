// Lowers one pool's peak where an instance would be stricter than the problem, or too large: first fit in a few orders,
// and then menders side by side, which all go on from the lowest plan that anything has found. It only offers plans.
#pragma once

#include <deque>

#include "solver/constraints/mender.h"
#include "solver/pools/pool_state.h"

namespace snugfit {

class Mending {
 public:
  explicit Mending(PoolState& pool);

  // Until the peak is at `goal` or the budget is spent. A pool with no plan gets one, whatever the budget.
  void run(Bytes goal, Budget& budget, const ProgressCallback& on_progress);

 private:
  void construct(Budget& budget);
  void mend(Bytes goal, Budget& budget);
  void take(const std::vector<Mended>& made, Budget& budget);

  PoolState& pool_;
  Conflicts conflicts_;
  int most_menders_;  // that fit in memory
  int next_order_ = 0;
  std::deque<Mender> menders_;
  Ticks spent_ = 0;
};

}  // namespace snugfit
