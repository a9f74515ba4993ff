#include "solver/peak/part_solver.h"

#include <algorithm>

#include "core/lowering/bounds.h"
#include "solver/peak/portfolio.h"
#include "solver/peak/roster.h"

namespace snugfit {
namespace {

constexpr int kHandicap = 64;  // what a misplaced improver is charged for each tick

}  // namespace

PartSolver::PartSolver(Instance instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator)
    : instance_(std::move(instance)), rules_(rules), seed_(seed), accelerator_(accelerator), space_(instance_) {}

Ticks PartSolver::find_first_plan(const Interrupt& interrupt) {
  standing_.lower_bound = lower_bound_of(instance_);
  return construct_first_plan(instance_, standing_, interrupt);
}

void PartSolver::recruit() {
  for (auto& [improver, share, delay] : roster_for(instance_, space_, rules_, seed_, accelerator_)) {
    improvers_.push_back(std::move(improver));
    bandit_.add_arm(share, delay);
  }
}

bool PartSolver::exhausted() const { return !improvers_.empty() && bandit_.all_retired(); }

Ticks PartSolver::improve(const Turn& turn) {
  if (improvers_.empty()) recruit();
  const int arm = bandit_.pick();
  Improver& improver = *improvers_[arm];
  const auto gap = [&] { return standing_.peak - std::max(turn.goal, standing_.lower_bound); };
  const Height before = gap();
  const Ticks ticks = improver.improve(standing_, turn) + kMicrosecond;
  if (gap() < before && !improver.misplaced()) bandit_.credit(arm);
  bandit_.record(arm, improver.misplaced() ? kHandicap * ticks : ticks, improver.promise(gain_of(before, gap())));
  if (improver.exhausted()) bandit_.retire(arm);
  return ticks;
}

}  // namespace snugfit
