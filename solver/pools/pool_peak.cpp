#include "solver/pools/pool_peak.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/lowering/clique_bound.h"
#include "core/tuning.h"
#include "solver/constraints/bisection.h"
#include "solver/constraints/mending.h"
#include "solver/constraints/restrictions.h"
#include "solver/constraints/stream_arenas.h"
#include "solver/dovetail.h"
#include "solver/penalties/pair_solver.h"

namespace snugfit {
namespace {

class PeakMinimizer {
 public:
  PeakMinimizer(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress)
      : pool_(pool),
        problem_(pool.problem()),
        engine_(pool, goal, on_progress),
        restrictions_(pool, engine_),
        bisection_(pool, engine_, on_progress),
        budget_(budget),
        on_progress_(on_progress) {}

  void run() {
    if (pool_.has_plan() && !is_open()) return;
    if (pool_.cost_held()) {
      run_at_held_cost();
    } else if (pool_.lowered().tightened || pool_.is_densely_separated()) {
      run_rivals();
    } else {
      engine_.run(problem_, pool_.lowered(), pool_.take_instance(), true, true, budget_);
    }
  }

 private:
  [[nodiscard]] bool is_open() { return !engine_.is_settled() && !budget_.exhausted(); }

  void run_at_held_cost() {
    if (pool_.cost() == pool_.lowered().unavoidable_cost) {
      // To keep this cost is to pay no penalty, which separations can say.
      Lowered separated = pool_.lower_with_separated(pool_.lowered().penalties.size());
      const bool bisection_follows = separated.tightened && has_few_enough_pairs(separated.instance);
      Budget share = budget_.share(bisection_follows ? tuning::kPoolEngineParts : 1);
      Instance instance = std::move(separated.instance);
      engine_.run(problem_, separated, std::move(instance), true, false, share);
      if (!separated.tightened) return;
    }
    if (!is_open()) return;
    const std::array passes{bisection()};
    dovetail(passes, budget_);
  }

  void run_rivals() {
    const bool dense = pool_.is_densely_separated();
    const bool has_streams = problem_.clocks.streams > 1;
    // First fit is soon done, where lowering so many separations is not. The clique may prove its plan at once.
    std::vector searches = dense ? std::vector{cliques(), mending(), restrictions(false)}
                                 : std::vector{restrictions(!has_streams), mending()};
    searches[dense ? 1 : 0].needs_first_turn = !pool_.has_plan();
    if (has_streams) searches.push_back(stream_arenas());
    if (!dense && pool_.lowered().unused.any) searches.push_back(cliques());
    if (pool_.meetings() + std::ssize(problem_.separations) <= tuning::kBisectionMostMeetings)
      searches.push_back(bisection());
    dovetail(searches, budget_, [&] { return pool_.peak() - engine_.least_peak(); });
  }

  // Where the engine is the `favourite`, its first turn is long enough for most real graphs.
  DovetailedSearch restrictions(bool favourite) {
    const Ticks probe = tuning::kRestrictionProbe + tuning::kRestrictionProbePerBuffer * std::ssize(problem_.size);
    const bool lowerable =
        !pool_.is_densely_separated() || problem_.separations.size() <= tuning::kMostLoweredSeparations;
    const auto is_open = [this, lowerable](int turn) {
      return lowerable && turn < tuning::kRestrictionTurns && !engine_.is_settled() && restrictions_.may_gain();
    };
    return {.pace = Pace::kProbeThenShare,
            .weight = favourite ? tuning::kRestrictionWeight : 1,
            .later_parts = tuning::kPoolEngineParts,
            .base_effort = [=] { return favourite ? probe : 0; },
            .is_open = is_open,
            .run = [this](const Allowance& allowance) { restrictions_.run(allowance.budget); }};
  }

  // In a huge problem with large crowds, its moves take too long to gain anything.
  DovetailedSearch mending() {
    const Ticks buffers = std::ssize(problem_.size);
    const bool pays = budget_.options().rules.heuristics && pool_.meetings() <= tuning::kMendMostMeetings;
    const auto run = [this](const Allowance& allowance) {
      if (!mending_) mending_.emplace(pool_);
      const Bytes goal = engine_.wants_fit_only() ? pool_.ceiling() : engine_.least_peak();
      mending_->run(std::max(goal, pool_.lower_bound()), allowance.budget, on_progress_);
    };
    return {.growth = 2,
            .base_effort = [=] { return tuning::kMendingFirstEffort + tuning::kMendingEffortPerBuffer * buffers; },
            .is_open = [this, pays](int) { return !engine_.is_settled() && (pays || !pool_.has_plan()); },
            .run = run};
  }

  // It is tried again only if its first plan is still the best.
  DovetailedSearch stream_arenas() {
    const auto is_open = [this](int turn) {
      return !engine_.is_settled() && (turn == 0 || (turn == 1 && pool_.peak() == arenas_peak_));
    };
    const auto run = [this](const Allowance& allowance) {
      const Bytes before = pool_.peak();
      plan_stream_arenas(pool_, allowance.budget);
      if (pool_.peak() < before) arenas_peak_ = pool_.peak();
    };
    return {.pace = Pace::kProbeThenShare,
            .later_parts = tuning::kPoolEngineParts,
            .base_effort = [this] { return Budget::cost_of_lowering(problem_); },
            .is_open = is_open,
            .run = run};
  }

  // The search cannot be interrupted, so it gets only the effort that there is time for.
  DovetailedSearch cliques() {
    const Ticks passes = Budget::cost_of_lowering(problem_) / 8;
    const auto is_open = [this](int turn) {
      return turn < tuning::kCliqueTurns && may_find_heavier_ && !engine_.is_settled();
    };
    const auto run = [this, passes](const Allowance& allowance) {
      const Ticks effort = allowance.budget.expected_left(allowance.effort);
      if (effort <= passes) return;
      const Clique clique = heaviest_clique(problem_, effort - passes);
      allowance.budget.spend("cliques", clique.ticks, clique.bytes > pool_.lower_bound());
      pool_.raise_lower_bound(clique.bytes);
      may_find_heavier_ = clique.cut_short;
    };
    return {.base_effort = [=] { return tuning::kCliqueEffort + 2 * passes; }, .is_open = is_open, .run = run};
  }

  DovetailedSearch bisection() {
    return {.base_effort = [] { return tuning::kBisectionFirstEffort; },
            .is_open = [this](int) { return bisection_.applies() && !engine_.is_settled(); },
            .run = [this](const Allowance& allowance) { bisection_.run(allowance.effort, budget_); }};
  }

  PoolState& pool_;
  const Problem& problem_;
  PoolEngine engine_;
  Restrictions restrictions_;
  Bisection bisection_;
  Budget& budget_;
  const ProgressCallback& on_progress_;
  std::optional<Mending> mending_;
  Bytes arenas_peak_ = 0;
  bool may_find_heavier_ = true;
};

}  // namespace

void minimize_peak(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress) {
  PeakMinimizer(pool, goal, budget, on_progress).run();
}

}  // namespace snugfit
