#include "solver/pools/flexible_solver.h"

#include <array>

#include "core/tuning.h"
#include "solver/dovetail.h"
#include "solver/pools/cascade.h"
#include "solver/pools/enumeration.h"
#include "solver/pools/hinted_plan.h"
#include "solver/pools/joint_search.h"

namespace snugfit {
namespace {

class FlexibleSolver {
 public:
  FlexibleSolver(const Assignments& assignments, Budget& budget, const ProgressCallback& on_progress)
      : assignments_(assignments),
        budget_(budget),
        state_(assignments, budget, on_progress),
        few_(assignments.groups().size() <= tuning::kFlexibleFewGroups) {}

  Result solve() {
    budget_.attempt([&] {
      if (state_.refuted()) return;
      try_hinted_and_preferred();
      choose_pools();
      if (state_.incumbent()) minimize_later_terms();
    });
    joint_.reset();
    return state_.take_result(budget_);
  }

 private:
  void try_hinted_and_preferred() {
    const Problem& problem = assignments_.problem;
    const auto share = [&] { return budget_.share(tuning::kFlexibleStartParts, state_.base_effort()); };
    const Ranks hinted = hinted_ranks(problem, assignments_.choices);
    const std::optional<HintedPlan> plan = hinted_plan(problem, assignments_.pools_of(hinted), assignments_.limit);
    const bool is_preferred = hinted == assignments_.all(0);
    if (plan && plan->fits) state_.offer(hinted, plan->offsets, budget_);
    if (!is_preferred || state_.preferred_may_fit()) {
      state_.evaluate(hinted, plan ? plan->offsets : std::span<const Bytes>(), share());
    }
    if (!is_preferred && state_.preferred_may_fit()) state_.evaluate(assignments_.all(0), {}, share());
  }

  void choose_pools() {
    const Ticks spent_before = budget_.spent();
    const auto is_open = [&] { return !pools_are_settled() && !must_leave_reserve(budget_.spent() - spent_before); };
    const Ticks effort = state_.base_effort();
    const std::array searches{
        DovetailedSearch{
            .growth = tuning::kFlexibleGrowth,
            .weight = tuning::kCascadeWeight,
            .later_parts = tuning::kCascadeLaterParts,
            .needs_first_turn = true,
            .base_effort = [&] { return effort; },
            .is_open =
                [&](int turn) {
                  return (!few_ || !state_.incumbent() || turn < tuning::kCascadeTurnsAmongFew) && is_open();
                },
            .run =
                [&](const Allowance& allowance) { run_cascades(state_, allowance.turn, allowance.budget, budget_); }},
        DovetailedSearch{
            .growth = tuning::kFlexibleGrowth,
            .weight = few_ ? tuning::kJointWeightAmongFew : tuning::kJointWeightAmongMany,
            .first_parts = few_ ? 1 : tuning::kJointEffortFactor,
            .later_parts = few_ ? 1 : tuning::kJointEffortFactor,
            .base_effort =
                [&] { return few_ ? effort * tuning::kJointEffortFactor : effort / tuning::kJointEffortFactor; },
            .is_open = [&](int) { return joint_may_apply() && is_open(); },
            .run =
                [&](const Allowance& allowance) { run_joint(allowance.budget, [&] { return pools_are_settled(); }); }},
        DovetailedSearch{
            .growth = tuning::kFlexibleGrowth,
            .weight = tuning::kEnumerationWeight,
            .base_effort = [&] { return joint_may_apply() ? effort / tuning::kJointEffortFactor : effort; },
            .is_open = [&](int) { return few_ && is_open(); },
            .run = [&](const Allowance& allowance) { enumerate_pools(state_, allowance.budget); }}};
    dovetail(searches, budget_, [&] { return state_.gap(); });
  }

  // First in the incumbent's pools, and then in any others that spill as little.
  void minimize_later_terms() {
    if (state_.incumbent()->status != Status::kOptimal && state_.scores() != state_.bound() && !budget_.exhausted()) {
      state_.evaluate(Ranks(state_.ranks()), std::vector(state_.incumbent()->offsets), budget_.share(1));
    }
    if (!pools_are_settled() || state_.pools_are_proved() || budget_.exhausted()) return;
    run_joint(budget_, [&] { return state_.pools_are_proved(); });
  }

  // Among many groups the cascade does most of the work, and it aims at the spill alone.
  [[nodiscard]] bool pools_are_settled() const {
    return state_.pools_are_proved() ||
           (state_.incumbent() && state_.leads(Term::kSpill) && !few_ && state_.gap() == 0);
  }

  // Nothing is kept back if the incumbent is already the best in its own pools.
  [[nodiscard]] bool must_leave_reserve(Ticks spent) {
    const Ticks reserve = spent / (tuning::kFlexibleReserveParts - 1);
    return state_.incumbent() && state_.incumbent()->status != Status::kOptimal &&
           reserve > budget_.expected_left(reserve);
  }

  [[nodiscard]] bool joint_may_apply() const { return !joint_ || joint_->applies(); }

  template <class Done>
  void run_joint(Budget& budget, Done done) {
    if (!joint_) joint_.emplace(assignments_, budget_);
    while (!done() && joint_->applies() && !budget.exhausted()) joint_->improve(state_, budget);
    state_.report_progress();
  }

  const Assignments& assignments_;
  Budget& budget_;
  FlexibleState state_;
  bool few_;
  std::optional<JointSearch> joint_;
};

}  // namespace

Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective, Budget& budget,
                      const ProgressCallback& on_progress) {
  const Assignments assignments{problem, choices, objective, budget.options().capacity};
  return FlexibleSolver(assignments, budget, on_progress).solve();
}

}  // namespace snugfit
