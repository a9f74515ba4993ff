#include "solver/lns/neighbourhood_search.h"

#include <algorithm>
#include <array>
#include <thread>

#include "core/lowering/sections.h"
#include "core/util/sort.h"
#include "partition/disjoint_ranges.h"
#include "solver/lns/batch_repair.h"
#include "solver/lns/draft.h"
#include "solver/peak/precedence_search.h"

namespace snugfit {
namespace {

constexpr Index kSmallestWindow = 32;
constexpr Index kWindowGrowth = 3;

constexpr Ticks kTrialABlock = 1'500;
constexpr int kLeastGainOnTrial = 100;

constexpr int kSlotsAWindow = 2;
constexpr int kWindowsALargeBatch = 4'096;
constexpr int kSlotsALargeBatch = 32'768;

constexpr Ticks kShortestStall = 40 * kMillisecond;
constexpr Ticks kFirstKick = 40 * kMillisecond;
constexpr int kKicksToGiveUp = 10;

}  // namespace

NeighbourhoodSearch::NeighbourhoodSearch(const Instance& instance, const Rules& rules, std::uint64_t seed,
                                         Accelerator& accelerator)
    : instance_(instance), rules_(rules), accelerator_(accelerator), random_(seed) {
  struct Kind {
    WindowRepair::Method repair;
    Index fewest_blocks, most_blocks;
    int share;
  };
  const std::array<Kind, 4> kinds{{{&WindowRepair::search, 0, 3'000, 2},
                                   {&WindowRepair::learn, 0, mean_crowd(instance) <= kMostCrowdToLearn ? 300 : 0, 2},
                                   {nullptr, 0, 300, 1},
                                   {&WindowRepair::rerun_first_fit, 200, 30'000, 2}}};
  for (Index blocks = kSmallestWindow; blocks < instance.size(); blocks *= kWindowGrowth) {
    for (const Kind& kind : kinds) {
      if (blocks < kind.fewest_blocks || blocks > kind.most_blocks) continue;
      moves_.push_back({kind.repair, blocks, kTicksToRepairABlock * blocks});
      bandit_.add_arm(kind.share, moves_.back().ticks_a_window);
    }
  }
}

// With hints, the search starts from the plan that keeps them, and drafts one of its own only if that stalls.
Ticks NeighbourhoodSearch::begin(const Standing& standing, const Turn& turn) {
  neighbourhoods_.emplace(instance_);
  blame_.resize(instance_.size());
  const Ticks ticks = Ticks{60} * instance_.size() + (instance_.hint.empty() ? draft(turn) : 0);
  if (!plan_) plan_.emplace(instance_, standing.offsets, turn.goal);
  return ticks;
}

Ticks NeighbourhoodSearch::draft(const Turn& turn) {
  drafted_ = true;
  Construction made = draft_plan(instance_, *neighbourhoods_, turn.goal, turn.scheduler);
  if (made.offsets.empty()) return made.ticks;
  if (!plan_ || WorkingPlan::excess_of(instance_, made.offsets, turn.goal) < plan_->excess()) {
    plan_.emplace(instance_, std::move(made.offsets), turn.goal);
    stalled_for_ = 0;
  }
  return made.ticks;
}

// Takes over a lower plan found elsewhere if it is far nearer the goal, or if this one has led nowhere.
Ticks NeighbourhoodSearch::follow(const Standing& standing, const Turn& turn) {
  const bool given_up = fruitless_kicks_ > kKicksToGiveUp;
  if (given_up) {
    fruitless_kicks_ = 0;
    suspects_.clear();
  }
  const bool new_goal = plan_->goal() != turn.goal;
  const bool news = standing.peak < plan_->peak() && (standing.peak != peak_seen_ || given_up);
  if (!new_goal && !news) return 0;
  peak_seen_ = standing.peak;
  if (new_goal) plan_.emplace(instance_, Offsets(plan_->offsets()), turn.goal);
  if (news && (given_up || 2 * WorkingPlan::excess_of(instance_, standing.offsets, turn.goal) < plan_->excess())) {
    plan_.emplace(instance_, standing.offsets, turn.goal);
  }
  return Ticks{5} * instance_.size();
}

// Windows that do not meet, around the highest blocks. If there are too few, more try the very highest: the
// longer it has held out, the more.
std::vector<Window> NeighbourhoodSearch::choose_windows(Index blocks, int count) {
  const std::vector<Index> highest = plan_->highest_blocks(std::size_t{8} * count);
  std::vector<Window> windows;
  DisjointRanges taken;
  const auto add = [&](Index block, bool may_meet) {
    const SectionRange sections = neighbourhoods_->window_around(block, blocks, random_);
    if (neighbourhoods_->blocks_starting_in(sections) > 2 * kWindowGrowth * blocks) return;
    if (may_meet || taken.try_add(sections)) windows.push_back({sections, random_.next()});
  };
  for (std::size_t next = 0; next < highest.size() && std::ssize(windows) < count; ++next) add(highest[next], false);
  const auto apart = static_cast<int>(windows.size());
  for (int more = std::min(count - apart, 2 + apart % 2 + barren_rounds_ / 4 * 2); more > 0; --more)
    add(highest.front(), true);
  return windows;
}

template <class Work>
void NeighbourhoodSearch::cut_and_work(std::vector<Window>& windows, Ticks ticks_a_window, const Turn& turn,
                                       Work work) const {
  turn.scheduler.run_all(static_cast<int>(windows.size()), ticks_a_window, [&](int slot) {
    if (turn.scheduler.interrupt().due()) return;
    Window& window = windows[slot];
    window.blocks = neighbourhoods_->cut_out(window.sections, plan_->offsets());
    const Instance& instance = window.blocks.instance;
    window.present = window.blocks.gather(plan_->offsets());
    window.result.peak = instance.peak_of(window.present);
    window.ticks = Ticks{150} * (instance.size() + std::ssize(instance.obstacles)) + 5 * kMicrosecond;
    work(window);
  });
}

// Returns the effort that the windows took.
Ticks NeighbourhoodSearch::commit(const std::vector<Window>& windows) {
  DisjointRanges committed;
  Ticks ticks = kMicrosecond;
  for (const Window& window : windows) {
    ticks += window.ticks;
    for (std::size_t at = 0; at < window.blame.size(); ++at) blame_[window.blocks.origin[at]] = window.blame[at];
    if (!window.result.offsets.empty() && committed.try_add(window.sections))
      plan_->replace(window.blocks, window.result.offsets);
  }
  return ticks;
}

// Where no repair lowers the highest block, its surroundings are planned afresh around what is tight there.
Ticks NeighbourhoodSearch::kick(const Turn& turn) {
  const Index stuck = plan_->highest_blocks(1).front();
  suspects_.push_back(stuck);
  const SectionRange reach = neighbourhoods_->reach_of(stuck);
  std::vector<Window> windows;
  while (std::ssize(windows) < std::min(turn.slots, 2)) windows.push_back({reach, random_.next()});
  const WindowRepair repairs = repairs_for(turn);
  cut_and_work(windows, kFirstKick, turn, [&](Window& window) {
    std::vector<Index> suspects;
    for (Index b = 0; b < window.blocks.instance.size(); ++b) {
      if (std::ranges::count(suspects_, window.blocks.origin[b]) > 0) suspects.push_back(b);
    }
    repairs.kick(window, std::move(suspects), kFirstKick * (2 + fruitless_kicks_));
  });
  sort_by(windows, [](const Window& window) { return window.result.peak; });
  kick_cost_ = commit(windows);
  if (windows.front().result.offsets.empty()) {
    std::erase_if(suspects_, [&](Index b) { return instance_.hull_of(b).meets(reach); });
  }
  stalled_for_ = 0;
  ++fruitless_kicks_;
  return kick_cost_;
}

Ticks NeighbourhoodSearch::play(Move& move, Ticks affordable, const Turn& turn) {
  const Ticks count =
      std::clamp<Ticks>(affordable / move.ticks_a_window / 2 * 2, std::min(turn.slots, 2), 8 * turn.slots);
  std::vector<Window> windows = choose_windows(move.blocks, static_cast<int>(count));
  const WindowRepair repairs = repairs_for(turn);
  cut_and_work(windows, move.ticks_a_window, turn, [&](Window& window) {
    if (move.repair) (repairs.*move.repair)(window);
  });
  if (!move.repair) repair_in_batch(windows, kSlotsAWindow, repairs, accelerator_, turn.scheduler);
  const Ticks ticks = commit(windows);
  windowless_rounds_ += static_cast<int>(windows.empty());
  if (windows.empty()) return move.ticks_a_window;
  move.ticks_a_window += (ticks / std::ssize(windows) - move.ticks_a_window) / 4;
  return ticks;
}

// What a GPU does is charged by the clock, at what all the cores could have done meanwhile.
Ticks NeighbourhoodSearch::play_large_batch(const Move& move, const Turn& turn) {
  const auto start = Interrupt::Clock::now();
  std::vector<Window> windows = choose_windows(move.blocks, kWindowsALargeBatch);
  if (windows.empty()) return move.ticks_a_window;
  cut_and_work(windows, move.ticks_a_window, turn, [](Window&) {});
  repair_in_batch(windows, kSlotsALargeBatch / static_cast<int>(windows.size()), repairs_for(turn), accelerator_,
                  turn.scheduler);
  commit(windows);
  return std::chrono::nanoseconds(Interrupt::Clock::now() - start).count() *
         std::max(1U, std::thread::hardware_concurrency());
}

Ticks NeighbourhoodSearch::play_round(const Turn& turn) {
  const int arm = bandit_.pick();
  Move& move = moves_[arm];
  const Height peak = plan_->peak();
  const Height excess = plan_->excess();
  // A move gets many windows a round only once it has had a few.
  const Ticks ticks = !move.repair && accelerator_.wants_large_batches()
                          ? play_large_batch(move, turn)
                          : play(move, std::min(bandit_.spent(arm) / 2, turn.slots * turn.ticks_a_slot), turn);
  gain_ = gain_of(peak - turn.goal, plan_->peak() - turn.goal) + gain_of(excess, plan_->excess());
  ++rounds_;
  on_rounds_ += ticks;
  all_gains_ += gain_;
  barren_rounds_ = gain_ > 0 ? 0 : barren_rounds_ + 1;
  bandit_.record(arm, std::max(ticks, move.ticks_a_window), gain_);
  stalled_for_ = plan_->peak() < peak ? stalled_for_ / 2 : stalled_for_ + ticks;
  return ticks;
}

// Where long-lived blocks are the trouble, no small window holds them.
bool NeighbourhoodSearch::misplaced() const {
  return on_rounds_ > kTrialABlock * instance_.size() && all_gains_ < kLeastGainOnTrial &&
         2 * windowless_rounds_ > rounds_;
}

Ticks NeighbourhoodSearch::improve(Standing& standing, const Turn& turn) {
  gain_ = 0;
  Ticks ticks = 0;
  if (plan_) {
    ticks += follow(standing, turn);
    if (stalled_for_ <= std::max(kick_cost_ / 2, kShortestStall)) {
      ticks += play_round(turn);
    } else {
      ticks += drafted_ ? kick(turn) : draft(turn);
    }
  } else {
    ticks += begin(standing, turn);
  }
  if (plan_->publish(standing)) fruitless_kicks_ = 0;
  return ticks;
}

}  // namespace snugfit
