#include "solver/pools/pool_peak.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "solver/dovetail.h"
#include "solver/penalties/pair_solver.h"

namespace snugfit {
namespace {

class PeakMinimizer {
 public:
  PeakMinimizer(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress)
      : pool_(pool), problem_(pool.problem()), goal_(goal), budget_(budget), on_progress_(on_progress) {}

  void run() {
    if (pool_.has_plan() && !is_open()) return;
    bool engine_suffices = false;
    if (!pool_.cost_held()) {
      Instance instance = pool_.take_instance();
      if (wants_hint(instance)) instance.hint = hint_without_separations(budget_.share(tuning::kPoolHintParts));
      run_engine(pool_.lowered(), std::move(instance));
      engine_suffices = !pool_.lowered().tightened;
    } else if (pool_.cost() == pool_.lowered().unavoidable_cost) {
      // To keep this cost is to pay no penalty, which separations can say.
      Lowered separated = pool_.lower_with_separated(pool_.lowered().penalties.size());
      Instance instance = std::move(separated.instance);
      run_engine(separated, std::move(instance));
      engine_suffices = !separated.tightened;
    }
    if (!engine_suffices && is_open()) bisect();
  }

 private:
  [[nodiscard]] bool is_open() { return !pool_.peak_settled(goal_) && !budget_.exhausted(); }
  [[nodiscard]] bool wants_fit_only() const { return goal_ >= pool_.ceiling(); }
  // No lower peak is possible, or none is of use.
  [[nodiscard]] Bytes least_peak() const { return std::max(pool_.held_bound(), wants_fit_only() ? 0 : goal_); }

  [[nodiscard]] Job job_in(Bytes unit) const {
    Job job;
    job.minimize = !wants_fit_only();
    job.least_peak = least_peak() / unit;
    if (pool_.ceiling() != PoolState::kNoCeiling) job.capacity = pool_.ceiling() < 0 ? -1 : pool_.ceiling() / unit;
    return job;
  }

  [[nodiscard]] bool wants_hint(const Instance& instance) {
    return !pool_.has_plan() && instance.hint.empty() && !problem_.separations.empty() &&
           problem_.buffers() >= tuning::kPoolManyBuffers && !budget_.interrupted();
  }

  // A separated buffer reaches into sections past the end of time, which spoils every constructor but first fit. A plan
  // made without separations breaks few of them, and first fit then has only those to mend.
  Offsets hint_without_separations(Budget budget) {
    Problem relaxed = problem_;
    relaxed.separations.clear();
    Lowered lowered = lower(relaxed);
    budget.spend_on_lowering(relaxed);
    const Outcome outcome = budget.solve(std::move(lowered.instance), job_in(lowered.unit));
    return lower_plan(pool_.lowered(), lift(relaxed, lowered, outcome.incumbent.offsets));
  }

  // `instance` has been taken out of `lowered`.
  void run_engine(const Lowered& lowered, Instance instance) {
    const Bytes unit = lowered.unit;
    const bool bisection_follows =
        lowered.tightened && problem_.buffers() < tuning::kBisectionMostBuffers && has_few_enough_pairs(instance);
    Budget share = budget_.share(bisection_follows ? tuning::kPoolEngineParts : 1);
    Job job = job_in(unit);
    if (on_progress_) {
      job.on_round = [&](Height peak, Height bound) {
        const bool bounds_every_plan = !lowered.tightened && !pool_.cost_held() && goal_ <= 0;
        on_progress_({std::min(peak * unit, pool_.peak()), bounds_every_plan ? bound * unit : pool_.lower_bound()});
      };
    }
    if (pool_.has_plan()) instance.hint = lower_plan(lowered, pool_.plan());
    const Outcome outcome = share.solve(std::move(instance), job);
    pool_.adopt_if_lower(lift(problem_, lowered, outcome.incumbent.offsets));
    // The engine takes least_peak on trust, so only a bound above it is proved.
    const Height bound = outcome.incumbent.lower_bound;
    if (!lowered.tightened && bound != job.least_peak) pool_.raise_held_bound(bound * unit);
  }

  void bisect() {
    Lowered exact = lower(problem_, Fidelity::kFull);
    if (exact.tightened) return;
    if (!pool_.cost_held()) exact.penalties.clear();
    for (const Height load : section_loads(exact.instance)) pool_.raise_lower_bound(load * exact.unit);
    bool pairs_listed = true;
    const DovetailedSearch passes{
        .base_effort = [] { return tuning::kBisectionFirstEffort; },
        .is_open = [&](int) { return pairs_listed && !pool_.peak_settled(goal_); },
        .run = [&](const Allowance& allowance) { pairs_listed = bisect_once(exact, allowance.effort); }};
    dovetail({&passes, 1}, budget_);
  }

  // One pass, in which a capacity that stays undecided counts as too low. Returns false if there are too many pairs.
  bool bisect_once(const Lowered& exact, Ticks effort_per_capacity) {
    const Cost most = pool_.cost_held() ? pool_.cost() - exact.unavoidable_cost : 0;
    Height untried = least_peak() / exact.unit;
    while (is_open()) {
      const Height highest = std::min(pool_.peak() - 1, pool_.ceiling()) / exact.unit;
      if (untried > highest && pool_.fits()) break;
      const Height capacity = pool_.fits() ? std::midpoint(untried, highest) : highest;
      Budget share = pool_.fits() ? budget_.share(tuning::kBisectionParts, effort_per_capacity) : budget_.share(1);
      share.spend_on_lowering(problem_);
      PairJob job{capacity, {most, most}};
      if (on_progress_) job.on_round = [&](Cost) { on_progress_({pool_.peak(), pool_.lower_bound()}); };
      const auto found = solve_pairs(problem_, exact, lower_plan(exact, pool_.plan()), job, share);
      if (!found) return false;
      if (found->bound > most) pool_.raise_held_bound((capacity + 1) * exact.unit);
      if (found->cost > most) {
        untried = capacity + 1;
      } else {
        pool_.adopt(lift(problem_, exact, found->offsets));
      }
    }
    return true;
  }

  PoolState& pool_;
  const Problem& problem_;
  Bytes goal_;
  Budget& budget_;
  const ProgressCallback& on_progress_;
};

}  // namespace

void minimize_peak(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress) {
  PeakMinimizer(pool, goal, budget, on_progress).run();
}

}  // namespace snugfit
