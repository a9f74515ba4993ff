#include "solver/peak/part_solver.h"

#include <algorithm>
#include <utility>

#include "core/lowering/bounds.h"
#include "core/tuning.h"
#include "solver/peak/constructors.h"
#include "solver/peak/roster.h"

namespace snugfit {

PartSolver::PartSolver(Instance instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator)
    : instance_(std::move(instance)), rules_(rules), seed_(seed), accelerator_(accelerator), context_(instance_) {}

Ticks PartSolver::find_first_plan(const Interrupt& interrupt) {
  incumbent_.lower_bound = lower_bound_of(instance_);
  return construct_first_plan(instance_, incumbent_, interrupt);
}

void PartSolver::recruit() {
  for (auto& [name, improver, share, delay] : roster_for(instance_, context_, rules_, seed_, accelerator_)) {
    names_.push_back(name);
    improvers_.push_back(std::move(improver));
    bandit_.add_arm(share, delay);
  }
}

Ticks PartSolver::improve(const Turn& turn) {
  if (!std::exchange(recruited_, true)) recruit();
  if (exhausted()) return 0;
  const int arm = bandit_.pick();
  Improver& improver = *improvers_[arm];
  const auto gap = [&] { return incumbent_.peak - std::max(turn.goal, incumbent_.lower_bound); };
  const Height before = gap();
  const Ticks recorded = turn.stats.ticks();
  const Ticks ticks = improver.improve(incumbent_, turn) + kMicrosecond;
  // What it passed on to the improvers of a smaller instance is in their rows.
  turn.stats.add({names_[arm], ticks - (turn.stats.ticks() - recorded), 1, gap() < before ? 1 : 0});
  if (gap() < before && !improver.misplaced()) bandit_.credit(arm);
  bandit_.record(arm, improver.misplaced() ? tuning::kMisplacedHandicap * ticks : ticks,
                 improver.promise(gain_of(before, gap())));
  if (improver.exhausted()) bandit_.retire(arm);
  return ticks;
}

}  // namespace snugfit
