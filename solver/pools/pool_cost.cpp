#include "solver/pools/pool_cost.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "core/tuning.h"
#include "solver/dovetail.h"
#include "solver/penalties/pair_solver.h"

namespace snugfit {
namespace {

class CostMinimizer {
 public:
  CostMinimizer(PoolState& pool, const ProgressCallback& on_progress)
      : pool_(pool),
        problem_(pool.problem()),
        penalties_(pool.lowered().penalties),
        unavoidable_(pool.lowered().unavoidable_cost),
        on_progress_(on_progress) {}

  void run(Budget& budget) {
    const Ticks probe = tuning::kAvoidProbe + tuning::kAvoidProbePerBuffer * std::ssize(problem_.size);
    bool pairs_listed = true;
    const std::array searches{
        DovetailedSearch{.pace = Pace::kProbeThenShare,
                         .first_parts = problem_.buffers() < tuning::kPoolManyBuffers ? tuning::kCostProbeParts
                                                                                      : tuning::kAvoidLargeProbeParts,
                         .later_parts = tuning::kAvoidLastParts,
                         .base_effort = [&] { return probe; },
                         .is_open = [&](int turn) { return turn < 2 && may_avoid_all(); },
                         .run = [&](const Allowance& allowance) { avoid(penalties_.size(), allowance.budget); }},
        DovetailedSearch{.pace = Pace::kProbeThenShare,
                         .first_parts = tuning::kCostProbeParts,
                         .base_effort = [&] { return tuning::kTradeProbeFactor * probe; },
                         .is_open = [&](int turn) { return !pool_.cost_settled() && (turn < 2 || pairs_listed); },
                         .run = [&](const Allowance& allowance) { pairs_listed = trade(allowance.budget); }}};
    dovetail(searches, budget);
    if (!pairs_listed) avoid_the_dearest(budget);
  }

 private:
  [[nodiscard]] bool may_avoid_all() const { return !pool_.cost_settled() && pool_.cost_bound() == unavoidable_; }

  void report(Cost cost) const { on_progress_({pool_.peak(), pool_.lower_bound(), 0, Term::kReuseCost, cost}); }

  // Asks the engine for a plan that pays none of the `count` dearest penalties. Returns whether it found one.
  bool avoid(std::size_t count, Budget& budget) {
    Lowered separated = pool_.lower_with_separated(count);
    budget.spend_on_lowering(problem_);
    if (problem_.buffers() >= tuning::kPoolManyBuffers) separated.instance.hint = lower_plan(separated, pool_.plan());
    const Height capacity = pool_.ceiling() / separated.unit;
    Job job;
    job.minimize = false;
    job.capacity = capacity;
    if (on_progress_) job.on_round = [&](Height, Height) { report(pool_.cost()); };
    if (budget.interrupted()) return false;
    const Outcome outcome = budget.solve(std::move(separated.instance), job);
    if (outcome.incumbent.lower_bound > capacity && !separated.tightened) {
      pool_.raise_cost_bound(unavoidable_ + penalties_[count - 1].cost);
    }
    if (outcome.incumbent.peak > capacity) return false;
    pool_.adopt_if_cheaper(lift(problem_, separated, outcome.incumbent.offsets));
    return true;
  }

  // The dearest half, or else the dearest quarter, and so on.
  void avoid_the_dearest(Budget& budget) {
    for (std::size_t count = penalties_.size() / 2; count > 0; count /= 2) {
      if (pool_.cost_settled() || budget.exhausted()) return;
      Budget share = budget.share(tuning::kAvoidDearestParts);
      if (avoid(count, share)) return;
    }
  }

  // Returns false if there are too many pairs.
  bool trade(Budget& budget) {
    const Lowered exact = lower(problem_, Fidelity::kForPairs);
    budget.spend_on_lowering(problem_);
    if (exact.tightened) return false;
    PairJob job{std::min(pool_.ceiling(), kMaxTotalBytes) / exact.unit, {pool_.cost_bound() - unavoidable_}};
    if (on_progress_) job.on_round = [&](Cost cost) { report(std::min(pool_.cost(), unavoidable_ + cost)); };
    const auto found = solve_pairs(problem_, exact, lower_plan(exact, pool_.plan()), job, budget);
    if (!found) return false;
    pool_.adopt_if_cheaper(lift(problem_, exact, found->offsets));
    pool_.raise_cost_bound(unavoidable_ + found->bound);
    return true;
  }

  PoolState& pool_;
  const Problem& problem_;
  const std::vector<Penalty>& penalties_;
  Cost unavoidable_;
  const ProgressCallback& on_progress_;
};

}  // namespace

void minimize_cost(PoolState& pool, Budget& budget, const ProgressCallback& on_progress) {
  assert(pool.fits());
  assert(std::ranges::is_sorted(pool.lowered().penalties, std::greater(), &Penalty::cost));
  CostMinimizer(pool, on_progress).run(budget);
}

}  // namespace snugfit
