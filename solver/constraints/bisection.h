// Bisects on a pool's capacity with the pair solver, which takes every constraint as it is and can keep to a cost. A
// bound comes only from a refutation: a capacity that stays undecided steers the bisection and proves nothing.
#pragma once

#include <optional>

#include "solver/constraints/pool_engine.h"

namespace snugfit {

class Bisection {
 public:
  Bisection(PoolState& pool, const PoolEngine& engine, const ProgressCallback& on_progress)
      : pool_(pool), engine_(engine), on_progress_(on_progress) {}

  // Not once the problem has turned out too large to be stated exactly.
  [[nodiscard]] bool applies() const { return applies_; }
  // One pass, in which a capacity that stays undecided counts as too low. The pool must have a plan.
  void run(Ticks effort_per_capacity, Budget& budget);

 private:
  void lower_exactly();

  PoolState& pool_;
  const PoolEngine& engine_;
  const ProgressCallback& on_progress_;
  std::optional<Lowered> exact_;
  bool applies_ = true;
};

}  // namespace snugfit
