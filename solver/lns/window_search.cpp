#include "solver/lns/window_search.h"

#include <algorithm>

#include "core/tuning.h"
#include "partition/disjoint_ranges.h"
#include "solver/lns/draft.h"
#include "solver/peak/ladder.h"

namespace snugfit {
namespace {

constexpr Ticks kTicksPerWindowBlock = 6'000;  // a first guess

}  // namespace

WindowSearch::WindowSearch(const Instance& instance, const Rules& rules, std::uint64_t seed)
    : instance_(instance), rules_(rules), random_(seed) {
  for (Index blocks = tuning::kWindowFewestBlocks; blocks < std::min(instance.size(), tuning::kWindowMostBlocks);
       blocks *= tuning::kWindowGrowth) {
    sizes_.push_back({blocks, kTicksPerWindowBlock * blocks});
    bandit_.add_arm(2, sizes_.back().ticks_per_window);
  }
}

void WindowSearch::note_progress() {
  stalled_for_ = 0;
  excess_to_beat_ = plan_->excess() - plan_->excess() / tuning::kWindowProgressParts;
}

// With hints, the search starts from the plan that keeps them, and drafts one of its own only if that stalls.
Ticks WindowSearch::begin(const Incumbent& incumbent, const Turn& turn) {
  neighbourhoods_.emplace(instance_);
  const Ticks ticks = Ticks{60} * instance_.size() + (instance_.hint.empty() ? draft(turn) : 0);
  if (!plan_) plan_.emplace(instance_, incumbent.offsets, turn.goal);
  return ticks;
}

Ticks WindowSearch::draft(const Turn& turn) {
  drafted_ = true;
  Construction made = draft_plan(instance_, *neighbourhoods_, turn);
  if (made.offsets.empty()) return made.ticks;
  if (!plan_ || WorkingPlan::excess_of(instance_, made.offsets, turn.goal) < plan_->excess()) {
    plan_.emplace(instance_, std::move(made.offsets), turn.goal);
    note_progress();
  }
  return made.ticks;
}

// Windows that do not meet, around the highest blocks. If there are too few, extra ones go around the very
// highest block, and more of them the longer no round has gained.
std::vector<WindowSearch::Attempt> WindowSearch::choose_windows(Index blocks, int count) {
  const std::vector<Index> highest = plan_->highest_blocks(tuning::kCandidatesPerWindow * count);
  std::vector<Attempt> attempts;
  DisjointRanges taken;
  const auto add = [&](Index block, bool may_meet) {
    const SectionRange sections = neighbourhoods_->window_around(block, blocks, random_);
    if (neighbourhoods_->blocks_starting_in(sections) > 2 * tuning::kWindowGrowth * blocks) return;
    if (may_meet || taken.try_add(sections)) attempts.push_back({sections, random_.next()});
  };
  for (std::size_t next = 0; next < highest.size() && std::ssize(attempts) < count; ++next) add(highest[next], false);
  const auto apart = static_cast<int>(attempts.size());
  for (int more = std::min(count - apart, 2 + apart % 2 + barren_rounds_ / tuning::kWindowRoundsPerRetry * 2); more > 0;
       --more)
    add(highest.front(), true);
  return attempts;
}

// On one thread. Half the attempts aim for the goal, and half for a step towards it.
Ticks WindowSearch::solve(Attempt& attempt, const Turn& turn) const {
  attempt.blocks = neighbourhoods_->cut_out(attempt.sections, plan_->offsets());
  const Instance& window = attempt.blocks.instance;
  Incumbent& result = attempt.result;
  result.peak = window.peak_of(attempt.blocks.gather(plan_->offsets()));
  Ticks ticks = Ticks{150} * (window.size() + std::ssize(window.obstacles)) + 5 * kMicrosecond;
  const std::int64_t table_size = SearchSpace::table_size(window);
  if (!SearchSpace::is_affordable(window, table_size)) return ticks;

  Random random(~attempt.seed);
  const Height step =
      (result.peak - turn.goal) >> (random.below(2) == 0 ? 0 : 1 + random.below(tuning::kWindowMostHalvings));
  const Height target = result.peak - std::max<Height>(1, step);
  DfsContext context(window);
  Ladder ladder(context, rules_, attempt.seed);
  Scheduler one_thread(1, turn.scheduler.interrupt());
  SearchStats unseen;
  const Ticks end = ticks + tuning::kDivesPerWindow * SearchSpace::dive_cost(window, table_size);
  while (ticks < end && result.lower_bound <= target && result.peak > target && !one_thread.interrupt().due())
    ticks += ladder.improve(result, {target, true, 1, end - ticks, one_thread, unseen}) + kMicrosecond;
  return ticks;
}

Ticks WindowSearch::run_windows(WindowSize& size, Ticks affordable, const Turn& turn) {
  const Ticks count = std::clamp<Ticks>(affordable / size.ticks_per_window / 2 * 2, std::min(turn.slots, 2),
                                        tuning::kMostWindowsPerSlot * turn.slots);
  std::vector<Attempt> attempts = choose_windows(size.blocks, static_cast<int>(count));
  if (attempts.empty()) return size.ticks_per_window;
  std::vector<Ticks> spent(attempts.size());
  turn.scheduler.run_all(static_cast<int>(attempts.size()), size.ticks_per_window, [&](int slot) {
    if (!turn.scheduler.interrupt().due()) spent[slot] = solve(attempts[slot], turn);
  });
  DisjointRanges committed;
  for (const Attempt& attempt : attempts) {
    if (!attempt.result.offsets.empty() && committed.try_add(attempt.sections))
      plan_->replace(attempt.blocks, attempt.result.offsets);
  }
  const Ticks ticks = kMicrosecond + turn.side_by_side(spent);
  size.ticks_per_window += (ticks / std::ssize(attempts) - size.ticks_per_window) / 4;
  return ticks;
}

Ticks WindowSearch::run_round(const Turn& turn) {
  const int arm = bandit_.pick();
  const Height peak = plan_->peak();
  const Height excess = plan_->excess();
  // A size gets many windows per round only once it has had a few.
  const Ticks ticks =
      run_windows(sizes_[arm], std::min(bandit_.spent(arm) / 2, turn.slots * turn.ticks_per_slot), turn);
  gain_ = gain_of(peak - turn.goal, plan_->peak() - turn.goal) + gain_of(excess, plan_->excess());
  barren_rounds_ = gain_ > 0 ? 0 : barren_rounds_ + 1;
  bandit_.record(arm, std::max(ticks, sizes_[arm].ticks_per_window), gain_);
  stalled_for_ += ticks;
  if (plan_->excess() < excess_to_beat_) note_progress();
  return ticks;
}

bool WindowSearch::misplaced() const {
  return stalled_for_ > tuning::kWindowStall + tuning::kWindowStallPerBlock * instance_.size();
}

Ticks WindowSearch::improve(Incumbent& incumbent, const Turn& turn) {
  gain_ = 0;
  Ticks ticks = 0;
  if (plan_) {
    // It never takes over another method's plan, in which long-lived blocks would cut its windows to pieces.
    if (plan_->goal() != turn.goal) {
      plan_.emplace(instance_, Offsets(plan_->offsets()), turn.goal);
      ticks += Ticks{5} * instance_.size();
    }
    ticks += !drafted_ && stalled_for_ > tuning::kWindowStallToDraft ? draft(turn) : run_round(turn);
  } else {
    ticks += begin(incumbent, turn);
  }
  plan_->publish(incumbent);
  return ticks;
}

}  // namespace snugfit
