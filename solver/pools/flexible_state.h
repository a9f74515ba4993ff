// The incumbent and the proved bounds of a problem with flexible buffers, which all its searches share.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solver/budget.h"
#include "solver/pools/assignment.h"

namespace snugfit {

class FlexibleState {
 public:
  // Takes the bounds that need no search, which may refute the problem.
  FlexibleState(const Assignments& assignments, Budget& budget, const ProgressCallback& on_progress);

  // Solves with every group decided, and keeps the plan unless the incumbent is better. `start` may be empty.
  Result evaluate(const Ranks& ranks, std::span<const Bytes> start, Budget budget);
  // Likewise for a valid plan that is already made.
  void offer(const Ranks& ranks, std::vector<Bytes> offsets, Budget& budget);
  // Each takes a proof: that no plan comes before these scores, and that there is no plan.
  void raise_bound(const Scores& bound);
  void refute();
  // Takes a proof that the groups which prefer the pool pay at least this for steps to their second choices.
  void raise_eviction_bound(PoolIndex pool, Cost price);
  void report_progress() const;

  [[nodiscard]] const Assignments& assignments() const { return assignments_; }
  // A short turn, for a problem of this size.
  [[nodiscard]] Ticks base_effort() const;
  // Whether the groups may all fit in the pools that they prefer.
  [[nodiscard]] bool preferred_may_fit() const { return preferred_may_fit_; }
  // Of the buffers that can be in no other pool.
  [[nodiscard]] Bytes confined_load(PoolIndex pool) const { return root_.by_pool[pool].load; }
  // The leading term is the first in which valid plans can differ.
  [[nodiscard]] std::size_t leading() const { return leading_; }
  [[nodiscard]] bool leads(Term term) const;

  [[nodiscard]] const std::optional<Result>& incumbent() const { return incumbent_; }
  [[nodiscard]] const Ranks& ranks() const { return ranks_; }
  [[nodiscard]] Scores scores() const { return scores_of(*incumbent_, &TermResult::value); }
  // No plan comes before these, compared in order.
  [[nodiscard]] const Scores& bound() const { return bound_; }
  // No plan is below any one of these, whatever its other terms.
  [[nodiscard]] const Scores& term_bounds() const { return term_bounds_; }
  // Both kinds at once, for every way of deciding the undecided groups. Nothing if none can fit.
  [[nodiscard]] std::optional<Scores> bounds_of(const Ranks& ranks) const;
  // From the incumbent's leading term to its bound; 0 with no incumbent.
  [[nodiscard]] Cost gap() const;

  [[nodiscard]] bool refuted() const { return refuted_; }
  // No other choice of pools can give a better plan than the incumbent's choice can.
  [[nodiscard]] bool pools_are_proved() const;

  // Once only. The plan is not yet checked.
  [[nodiscard]] Result take_result(const Budget& budget);

 private:
  void keep_unless_worse(const Result& result, const Ranks& ranks);
  [[nodiscard]] bool pools_are_forced() const;
  [[nodiscard]] bool counts_spill() const;
  [[nodiscard]] Scores in_order(TermValues values) const;
  void bound_spill();

  const Assignments& assignments_;
  const std::vector<Term>& terms_;
  const ProgressCallback& on_progress_;
  std::size_t leading_;
  bool preferred_may_fit_ = false;

  Result root_;  // the pools' bounds with every flexible group left out
  Scores term_bounds_;
  Scores bound_;
  std::vector<Cost> least_evictions_;  // by pool
  Cost least_later_steps_ = 0;
  bool refuted_ = false;
  std::optional<Result> incumbent_;
  Ranks ranks_;
};

}  // namespace snugfit
