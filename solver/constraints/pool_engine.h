// Runs the peak engine for a pool, on its own problem or on a stricter one with the same buffers.
#pragma once

#include "solver/pools/pool_state.h"

namespace snugfit {

class PoolEngine {
 public:
  // A peak at or below `goal` is as good as any.
  PoolEngine(PoolState& pool, Bytes goal, const ProgressCallback& on_progress)
      : pool_(pool), goal_(goal), on_progress_(on_progress) {}

  // No lower peak is possible, or none is of use.
  [[nodiscard]] Bytes least_peak() const { return std::max(pool_.held_bound(), wants_fit_only() ? 0 : goal_); }
  [[nodiscard]] bool wants_fit_only() const { return goal_ >= pool_.ceiling(); }
  [[nodiscard]] bool is_settled() const { return pool_.peak_settled(goal_); }

  // What one run found out about its instance, in bytes.
  struct Verdict {
    Bytes peak = kSky;
    Bytes bound = 0;
  };

  // `instance` has been taken out of `lowered`, which is of `problem`. The pool takes the plan, and the bound too if
  // `proves` and the lowering is not tightened.
  Verdict run(const Problem& problem, const Lowered& lowered, Instance instance, bool proves, bool may_draft,
              Budget& budget);

 private:
  [[nodiscard]] Job job_in(Bytes unit) const;
  [[nodiscard]] Offsets draft(const Problem& simple, const Lowered& original, Bytes bound, Budget& budget) const;
  [[nodiscard]] Incumbent search(const Problem& problem, const Lowered& lowered, Instance instance, const Job& job,
                                 bool may_draft, Budget& budget) const;

  PoolState& pool_;
  Bytes goal_;
  const ProgressCallback& on_progress_;
};

}  // namespace snugfit
