#include "solver/pools/pool_peak.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/lowering/clique_bound.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "solver/dovetail.h"
#include "solver/mending/mending.h"
#include "solver/penalties/pair_solver.h"
#include "solver/pools/overlays.h"
#include "solver/pools/pool_engine.h"
#include "solver/pools/stream_arenas.h"

namespace snugfit {
namespace {

// The problem, made stricter by some overlays or by none.
struct Restriction {
  std::vector<Alias> overlays;
  PoolEngine::Verdict verdict{};
};

class PeakMinimizer {
 public:
  PeakMinimizer(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress)
      : pool_(pool),
        problem_(pool.problem()),
        engine_(pool, goal, on_progress),
        goal_(goal),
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
  [[nodiscard]] bool is_open() { return !pool_.peak_settled(goal_) && !budget_.exhausted(); }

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
    const std::vector<Alias> generous = choose_overlays(problem_, pool_.lowered(), 0, pool_.lower_bound());
    if (problem_.separations.size() <= tuning::kMostLoweredSeparations || !dense) restrictions_.push_back({generous});
    std::vector<DovetailedSearch> searches{restricted_engine(), mending()};
    // First fit is soon done, where lowering so many separations is not.
    if (dense) std::swap(searches[0], searches[1]);
    searches[0].needs_first_turn = !pool_.has_plan();
    if (problem_.clocks.streams > 1) searches.push_back(stream_arenas());
    if (dense || pool_.lowered().unused.any) searches.insert(searches.begin() + (dense ? 0 : 2), cliques());
    if (pool_.meetings() + std::ssize(problem_.separations) <= tuning::kBisectionMostMeetings)
      searches.push_back(bisection());
    dovetail(searches, budget_, [&] { return pool_.peak() - engine_.least_peak(); });
  }

  // Of those that could still beat the pool's plan: one that is untried, or else the one with the lowest plan.
  [[nodiscard]] Restriction* most_promising() {
    Restriction* best = nullptr;
    for (Restriction& restriction : restrictions_) {
      if (restriction.verdict.peak == kSky) return &restriction;
      if (restriction.verdict.bound >= pool_.peak()) continue;
      if (best == nullptr || restriction.verdict.peak < best->verdict.peak) best = &restriction;
    }
    return best;
  }

  void run_engine(Restriction& restriction, bool may_draft, Budget& budget) {
    if (restriction.overlays.empty() && !pool_.is_densely_separated()) {
      restriction.verdict = engine_.run(problem_, pool_.lowered(), pool_.take_instance(), false, may_draft, budget);
      return;
    }
    Problem stricter = problem_;
    stricter.aliases.insert(stricter.aliases.end(), restriction.overlays.begin(), restriction.overlays.end());
    Lowered lowered = lower(stricter);
    budget.spend_on_lowering(stricter);
    Instance instance = std::move(lowered.instance);
    restriction.verdict =
        engine_.run(stricter, lowered, std::move(instance), restriction.overlays.empty(), may_draft, budget);
  }

  // Overlays give slack but also odd shapes, so the first turn tries both all of them and only those that must be.
  DovetailedSearch restricted_engine() {
    const auto first_turn = [this](Budget& budget) {
      Budget half = budget.share(restrictions_[0].overlays.empty() ? 1 : 2);
      run_engine(restrictions_[0], false, half);
      if (restrictions_[0].overlays.empty() || pool_.peak_settled(goal_) || budget_.exhausted()) return;
      const Bytes bound = pool_.lower_bound();
      std::vector<Alias> needed = choose_overlays(problem_, pool_.lowered(), bound, bound);
      if (needed.size() != restrictions_[0].overlays.size())
        run_engine(restrictions_.emplace_back(std::move(needed)), false, budget);
    };
    return {.pace = Pace::kProbeThenShare,
            .weight = tuning::kRestrictionWeight,
            .later_parts = tuning::kPoolEngineParts,
            .base_effort =
                [this] {
                  return tuning::kRestrictionProbe + tuning::kRestrictionProbePerBuffer * std::ssize(problem_.size);
                },
            .is_open =
                [this](int turn) {
                  return turn < tuning::kRestrictionTurns && !pool_.peak_settled(goal_) && most_promising() != nullptr;
                },
            .run =
                [this, first_turn](const Allowance& allowance) {
                  if (allowance.turn == 0) return first_turn(allowance.budget);
                  run_engine(*most_promising(), allowance.turn == 1, allowance.budget);
                }};
  }

  DovetailedSearch mending() {
    return {.growth = 2,
            .base_effort =
                [this] {
                  return tuning::kMendingFirstEffort + tuning::kMendingEffortPerBuffer * std::ssize(problem_.size);
                },
            .is_open =
                [this](int) {
                  return !pool_.peak_settled(goal_) && (budget_.options().rules.heuristics || !pool_.has_plan());
                },
            .run =
                [this](const Allowance& allowance) {
                  if (!mending_) mending_.emplace(pool_);
                  const Bytes goal = engine_.wants_fit_only() ? pool_.ceiling() : engine_.least_peak();
                  mending_->run(std::max(goal, pool_.lower_bound()), allowance.budget, on_progress_);
                }};
  }

  // It is tried again only if its first plan is still the best.
  DovetailedSearch stream_arenas() {
    return {.pace = Pace::kProbeThenShare,
            .later_parts = tuning::kPoolEngineParts,
            .base_effort = [this] { return Budget::cost_of_lowering(problem_); },
            .is_open =
                [this](int turn) {
                  return !pool_.peak_settled(goal_) && (turn == 0 || (turn == 1 && pool_.peak() == arenas_peak_));
                },
            .run =
                [this](const Allowance& allowance) {
                  const Bytes before = pool_.peak();
                  plan_stream_arenas(pool_, allowance.budget);
                  if (pool_.peak() < before) arenas_peak_ = pool_.peak();
                }};
  }

  DovetailedSearch cliques() {
    return {
        .base_effort = [this] { return tuning::kCliqueEffort + Budget::cost_of_lowering(problem_) / 4; },
        .is_open =
            [this](int turn) { return turn < tuning::kCliqueTurns && may_find_heavier_ && !pool_.peak_settled(goal_); },
        .run =
            [this](const Allowance& allowance) {
              // It cannot be interrupted, so it gets only the effort that there is time for.
              const Ticks effort = std::min(allowance.effort, allowance.budget.expected_left(allowance.effort));
              if (effort < Budget::cost_of_lowering(problem_) / 4) return;
              const Clique clique = heaviest_clique(problem_, effort);
              allowance.budget.spend("cliques", clique.ticks, clique.bytes > pool_.lower_bound());
              pool_.raise_lower_bound(clique.bytes);
              may_find_heavier_ = clique.cut_short;
            }};
  }

  DovetailedSearch bisection() {
    return {
        .base_effort = [] { return tuning::kBisectionFirstEffort; },
        .is_open = [this](int) { return may_bisect_ && !pool_.peak_settled(goal_); },
        .run = [this](const Allowance& allowance) { may_bisect_ = lower_exactly() && bisect_once(allowance.effort); }};
  }

  [[nodiscard]] bool lower_exactly() {
    if (exact_) return true;
    Lowered& exact = exact_.emplace(lower(problem_, Fidelity::kForPairs));
    if (exact.tightened) return false;
    if (!pool_.cost_held()) exact.penalties.clear();
    for (const Height load : section_loads(exact.instance)) pool_.raise_lower_bound(load * exact.unit);
    return true;
  }

  // One pass, in which a capacity that stays undecided counts as too low. Returns false if there are too many pairs.
  bool bisect_once(Ticks effort_per_capacity) {
    const Lowered& exact = *exact_;
    const Cost most = pool_.cost_held() ? pool_.cost() - exact.unavoidable_cost : 0;
    Height untried = engine_.least_peak() / exact.unit;
    while (is_open()) {
      const Height highest = std::min(pool_.peak() - 1, pool_.ceiling()) / exact.unit;
      if (untried > highest) break;
      const Height capacity = pool_.fits() ? std::midpoint(untried, highest) : highest;
      Budget share = budget_.share(tuning::kBisectionParts, effort_per_capacity);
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
  PoolEngine engine_;
  Bytes goal_;
  Budget& budget_;
  const ProgressCallback& on_progress_;
  std::vector<Restriction> restrictions_;
  std::optional<Mending> mending_;
  std::optional<Lowered> exact_;
  Bytes arenas_peak_ = 0;
  bool may_bisect_ = true;
  bool may_find_heavier_ = true;
};

}  // namespace

void minimize_peak(PoolState& pool, Bytes goal, Budget& budget, const ProgressCallback& on_progress) {
  PeakMinimizer(pool, goal, budget, on_progress).run();
}

}  // namespace snugfit
