#include "solver/pools/flexible_solver.h"

#include <array>
#include <tuple>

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
        cascades_(std::in_place, state_, budget),
        few_(assignments.groups().size() <= tuning::kFlexibleFewGroups) {}

  Result solve() {
    budget_.attempt([&] {
      if (state_.refuted()) return;
      try_hinted_and_preferred();
      choose_pools();
      cascades_.reset();
      if (state_.incumbent()) minimize_later_terms();
    });
    cascades_.reset();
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
    const auto is_open = [&] {
      return !pools_are_settled() && grace_left() > 0 && !must_leave_reserve(budget_.spent() - spent_before);
    };
    const Ticks effort = state_.base_effort();
    bool cascade_is_idle = false;
    const std::array searches{
        DovetailedSearch{.pace = few_ ? Pace::kGeometric : Pace::kStretchedLast,
                         .growth = tuning::kFlexibleGrowth,
                         .weight = tuning::kCascadeWeight,
                         .later_parts = few_ ? tuning::kCascadeLaterParts : 1,
                         .needs_first_turn = true,
                         .base_effort = [&] { return effort; },
                         .is_open =
                             [&](int turn) {
                               const Ticks worth_a_turn = budget_.spent() / tuning::kCascadeLeastParts;
                               const bool is_done = few_ ? turn >= tuning::kCascadeTurnsAmongFew
                                                         : budget_.expected_left(worth_a_turn) < worth_a_turn;
                               return (!is_done || !state_.incumbent()) && !cascade_is_idle && is_open();
                             },
                         .run =
                             [&](const Allowance& allowance) {
                               Budget share = within_grace(allowance.budget);
                               cascades_->run(share);
                               cascade_is_idle = share.spent() == 0;
                             }},
        DovetailedSearch{
            .growth = tuning::kFlexibleGrowth,
            .weight = few_ ? tuning::kJointWeightAmongFew : tuning::kJointWeightAmongMany,
            .first_parts = few_ ? 1 : tuning::kJointEffortFactor,
            .later_parts = few_ ? 1 : tuning::kJointEffortFactor,
            .base_effort =
                [&] { return few_ ? effort * tuning::kJointEffortFactor : effort / tuning::kJointEffortFactor; },
            .is_open = [&](int) { return joint_may_apply() && is_open(); },
            .run =
                [&](const Allowance& allowance) {
                  run_joint(within_grace(allowance.budget), [&] { return pools_are_settled(); });
                }},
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
    if (!pools_are_settled() || state_.pools_are_proved() || budget_.exhausted() || grace_left() == 0) return;
    run_joint(within_grace(budget_), [&] { return state_.pools_are_proved(); });
  }

  // Among many groups the cascade does most of the work, and it aims at the spill alone.
  [[nodiscard]] bool pools_are_settled() const {
    return state_.pools_are_proved() ||
           (state_.incumbent() && state_.leads(Term::kSpill) && !few_ && state_.gap() == 0);
  }

  // With no limit given, the choice among many groups gets only a little more work once the spill is nearly proved.
  [[nodiscard]] Ticks grace_left() {
    const bool is_near = !few_ && state_.incumbent() && state_.leads(Term::kSpill) &&
                         state_.gap() <= state_.bound()[state_.leading()] / tuning::kFlexibleNearParts;
    if (!is_near || budget_.options().work_limit || budget_.options().time_limit) return Budget::kUnlimited;
    if (!grace_until_) grace_until_ = std::max(tuning::kFlexibleGrace, budget_.spent() + budget_.spent() / 2);
    std::ignore = budget_.expected_left(Budget::kUnlimited);  // So that the result names the work limit.
    return std::max<Ticks>(*grace_until_ - budget_.spent(), 0);
  }

  [[nodiscard]] Budget within_grace(Budget& budget) { return budget.share(1, grace_left()); }

  // Nothing is kept back if the incumbent is already the best in its own pools.
  [[nodiscard]] bool must_leave_reserve(Ticks spent) {
    const Ticks reserve = spent / (tuning::kFlexibleReserveParts - 1);
    return state_.incumbent() && state_.incumbent()->status != Status::kOptimal &&
           reserve > budget_.expected_left(reserve);
  }

  [[nodiscard]] bool joint_may_apply() const { return !joint_ || joint_->applies(); }

  template <class Done>
  void run_joint(Budget budget, Done done) {
    if (!joint_) joint_.emplace(assignments_, budget_);
    while (!done() && joint_->applies() && !budget.exhausted()) joint_->improve(state_, budget);
    state_.report_progress();
  }

  const Assignments& assignments_;
  Budget& budget_;
  FlexibleState state_;
  std::optional<Cascades> cascades_;
  bool few_;
  std::optional<Ticks> grace_until_;
  std::optional<JointSearch> joint_;
};

}  // namespace

Result solve_flexible(const Problem& problem, const PoolChoices& choices, const Objective& objective, Budget& budget,
                      const ProgressCallback& on_progress) {
  const Assignments assignments{problem, choices, objective, budget.options().capacity};
  return FlexibleSolver(assignments, budget, on_progress).solve();
}

}  // namespace snugfit
