#include "engine/part_solver.h"

#include <algorithm>

#include "core/bounds.h"
#include "core/sections.h"
#include "cpu/crux.h"
#include "cpu/ladder.h"
#include "cpu/portfolio.h"
#include "cpu/precedence_search.h"
#include "cpu/reordering.h"
#include "cpu/subtree_team.h"
#include "engine/neighbourhood_search.h"

namespace snugfit {
namespace {

constexpr Index kFewestBlocksForWindows = 65;
constexpr int kHandicap = 64;
constexpr Index kFewItems = 64;
constexpr Index kCrowdsOfALongPart = 50;

}  // namespace

PartSolver::PartSolver(Instance instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator)
    : instance_(std::move(instance)), rules_(rules), seed_(seed), accelerator_(accelerator), space_(instance_) {}

Ticks PartSolver::find_first_plan(const Interrupt& interrupt) {
  standing_.lower_bound = lower_bound_of(instance_);
  return construct_first_plan(instance_, standing_, interrupt);
}

void PartSolver::add(std::unique_ptr<Improver> improver, int share, Ticks delay) {
  improvers_.push_back(std::move(improver));
  bandit_.add_arm(share, delay);
}

// On a small part the exact search usually wins within milliseconds, so these keep out of its way at first. On a long
// one, trouble is local, and windows come before anything that goes over the whole.
void PartSolver::recruit_heuristics(bool small, bool long_part) {
  const Ticks pass = kMicrosecond * instance_.size();
  const Ticks wait = small ? kMillisecond : 0;
  add(std::make_unique<Portfolio>(instance_), small ? 2 : long_part ? 1 : 4, 0);
  add(std::make_unique<Crux>(instance_, rules_, mix(seed_, 3)), long_part ? 1 : 4,
      long_part ? 4 * pass : 2 * wait + pass / 8);
  if (instance_.size() >= kFewestBlocksForWindows) {
    add(std::make_unique<NeighbourhoodSearch>(instance_, rules_, mix(seed_, 4), accelerator_),
        small && !long_part ? 4 : 32, long_part && !small ? pass : 2 * wait + 4 * pass);
  }
  add(std::make_unique<Reordering>(instance_, Constructor::kSkyline, mix(seed_, 6)), small || long_part ? 1 : 8,
      wait + pass);
}

// Learning from conflicts is far the strongest search where few blocks are live at once, and of little use in a crowd.
void PartSolver::recruit_learner(bool small, Ticks dive) {
  Index items = 0;
  for (Index b = 0; b < instance_.size(); ++b) items += static_cast<Index>(instance_.sibling_of(b) <= b);
  const Index crowd = mean_crowd(instance_);
  const auto add_learner = [&](int share, Ticks delay) {
    add(std::make_unique<PrecedenceSearch>(space_), share, delay);
  };
  if (!instance_.hollow.empty()) {
    add_learner(small ? 16 : 1, 0);
  } else if (items <= kFewItems) {
    add_learner(instance_.unconstrained() ? 16 : 32, 50 * kMicrosecond);
  } else if (crowd <= kMostCrowdToLearn / 2) {
    add_learner(small ? 16 : 4, 4 * dive);
  } else if (crowd <= kMostCrowdToLearn || (small && !instance_.unconstrained())) {
    add_learner(2, 4 * dive);
  }
}

void PartSolver::recruit_searches(bool small, Ticks dive) {
  auto ladder = std::make_unique<Ladder>(space_, rules_, mix(seed_, 1));
  if (instance_.hollow.empty()) {
    add(std::make_unique<SubtreeTeam>(space_, rules_, mix(seed_, 2), *ladder), small ? 2 : 1,
        rules_.restarts ? 2 * kMillisecond + dive : 0);
  }
  recruit_learner(small, dive);
  const bool quick = dive < 10 * kMillisecond;
  const Ticks delay = quick ? dive / 4 : 2 * dive;
  add(std::move(ladder), small ? 16 : quick ? 4 : 2, rules_.restarts ? delay : kSky);
}

void PartSolver::recruit() {
  const std::int64_t table_size = SearchSpace::table_size(instance_);
  const Ticks dive = SearchSpace::dive_cost(instance_, table_size);
  const bool long_part = instance_.size() / mean_crowd(instance_) >= kCrowdsOfALongPart;
  const bool small = dive < kMillisecond;
  if (rules_.heuristics) recruit_heuristics(small, long_part);
  if (!rules_.heuristics || table_size <= SearchSpace::kLargestTable) recruit_searches(small, dive);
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
