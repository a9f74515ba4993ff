#include "solver/lns/window_repair.h"

#include "core/util/integer_math.h"
#include "solver/peak/crux.h"
#include "solver/peak/ladder.h"
#include "solver/peak/precedence_search.h"
#include "solver/peak/reordering.h"

namespace snugfit {
namespace {

constexpr int kDivesASearch = 8;
constexpr int kBlameCarried = 14;      // in sixteenths
constexpr int kLearnersPatience = 10;  // in budgets of the other repairs

Ticks budget_of(const Window& window) { return kTicksToRepairABlock * window.blocks.instance.size(); }

}  // namespace

Height WindowRepair::target_of(const Window& window) const {
  Random random(~window.seed);
  if (random.below(2) == 0) return goal_;
  return window.result.peak - std::max<Height>(1, (window.result.peak - goal_) >> (1 + random.below(3)));
}

void WindowRepair::run(Improver& improver, Window& window, Height target, Ticks budget) const {
  Scheduler one_thread(1, interrupt_);
  const Standing& result = window.result;
  const Ticks end = window.ticks + budget;
  while (window.ticks < end && result.lower_bound <= target && result.peak > target && !improver.exhausted() &&
         !interrupt_.due()) {
    window.ticks += improver.improve(window.result, {target, true, 1, end - window.ticks, one_thread}) + kMicrosecond;
  }
}

void WindowRepair::search(Window& window) const {
  const Instance& instance = window.blocks.instance;
  const std::int64_t table_size = SearchSpace::table_size(instance);
  if (table_size > SearchSpace::kLargestTable) return;
  LazySearchSpace space(instance);
  Ladder ladder(space, rules_, window.seed);
  run(ladder, window, target_of(window), kDivesASearch * SearchSpace::dive_cost(instance, table_size));
}

void WindowRepair::learn(Window& window) const {
  PrecedenceSearch search(window.blocks.instance);
  const Height peak = window.result.peak;
  window.result.offsets = window.present;
  run(search, window, target_of(window), kLearnersPatience * budget_of(window));
  if (window.result.peak == peak) window.result.offsets.clear();
}

void WindowRepair::rerun_first_fit(Window& window) const {
  for (const Index b : window.blocks.origin) window.blame.push_back(blame_[b] * kBlameCarried / 16);
  Reordering reordering(window.blocks.instance, Constructor::kFirstFit, window.seed, window.blame);
  run(reordering, window, target_of(window), budget_of(window));
  window.blame = reordering.blame();
}

void WindowRepair::kick(Window& window, std::vector<Index> suspects, Ticks budget) const {
  Crux crux(window.blocks.instance, rules_, window.seed, std::move(suspects));
  window.result.peak = kSky;
  run(crux, window, goal_, budget + budget_of(window));
}

}  // namespace snugfit
