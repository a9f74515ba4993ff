#include "solver/order/order_search.h"

#include <numeric>

#include "core/tuning.h"
#include "core/util/sort.h"
#include "solver/order/annealing.h"
#include "solver/order/cut_bound.h"
#include "solver/order/list_schedules.h"
#include "solver/order/steering.h"

namespace snugfit::order {
namespace {

constexpr std::array<std::string_view, 3> kMethodNames{"order-annealing", "order-cuts", "order-sets"};
constexpr int kPassesPerSchedule = 3;  // its effort
constexpr int kPassesPerWindow = 4;

}  // namespace

OrderSearch::OrderSearch(const LoadGraph& graph, Budget& budget)
    : whole_(graph),
      fusion_(graph, budget.left() / 2, budget.scheduler().interrupt()),
      splits_(splits_of(fusion_.graph())),
      random_(budget.options().seed),
      is_cut_(fusion_.graph().size()) {
  set_order(numbered_order(this->graph().size()));
  for (std::size_t at = 1; at < splits_.size(); ++at) {
    if (splits_[at] - splits_[at - 1] == 1) bound_ = std::max(bound_, profile_.load[splits_[at - 1]]);
  }
  budget.spend("order-fusion", fusion_.ticks() + graph.pass());
}

void OrderSearch::set_order(Order order) {
  order_ = std::move(order);
  positions_ = positions_in(order_);
  profile_ = profile_of(graph(), order_);
  peak_ = std::ranges::max(profile_.load);
}

// Each part takes the best of them. Fusion changes what the rules see, so they run with and without it.
void OrderSearch::try_list_schedules(Budget& budget) {
  constexpr std::array kRules{least_memory_first, depth_first, breadth_first};
  constexpr int kSlots = 2 * kRules.size();
  std::array<Order, kSlots> orders;
  std::array<std::vector<Bytes>, kSlots> loads;
  budget.scheduler().run_all(kSlots, kPassesPerSchedule * whole_.pass(), [&](int slot) {
    if (budget.scheduler().interrupt().due()) return;
    const auto rule = kRules[slot / 2];
    orders[slot] = slot % 2 == 0 ? rule(graph()) : fusion_.fused(rule(whole_));
    loads[slot] = profile_of(graph(), orders[slot]).load;
  });
  if (budget.interrupted()) return;
  const Bytes before = peak_;
  Order best = order_;
  for (std::size_t at = 1; at < splits_.size(); ++at) {
    const Range part{splits_[at - 1], splits_[at]};
    Summit lowest = summit_of(part.of(profile_.load));
    for (int slot = 0; slot < kSlots; ++slot) {
      const Summit summit = summit_of(part.of(loads[slot]));
      if (summit >= lowest) continue;
      lowest = summit;
      std::ranges::copy(part.of(orders[slot]), best.begin() + part.begin);
    }
  }
  set_order(std::move(best));
  has_tried_lists_ = true;
  budget.spend("order-lists", kPassesPerSchedule * std::ssize(kRules) * (whole_.pass() + graph().pass()),
               peak_ < before);
}

Range OrderSearch::part_at(Index position) const {
  const auto next = std::ranges::upper_bound(splits_, position);
  return {next[-1], *next};
}

// Those in the top of the range that is still open, the highest first.
std::vector<Index> OrderSearch::highest_positions(Bytes floor) const {
  const Bytes level = peak_ - (peak_ - floor - 1) / (tuning::kOrderTopParts * (1 + stalls_));
  std::vector<Index> highest;
  for (Index at = 0; at < graph().size(); ++at) {
    if (profile_.load[at] >= level) highest.push_back(at);
  }
  sort_by(highest, [&](Index at) { return -profile_.load[at]; });
  return highest;
}

// A cut can raise the bound only through a step that is above it now. With none left, a cut through the summit is still
// a new start for annealing.
void OrderSearch::add_cut_task(Index summit, Bytes floor, std::vector<Task>& tasks) {
  if (cut_ticks_ > tuning::kOrderFreeCuts + all_ticks_ / tuning::kOrderCutParts) return;
  Index pivot = summit;
  for (Index at = 0; at < graph().size(); ++at) {
    if (is_cut_[order_[at]] || profile_.load[at] <= floor) continue;
    floor = profile_.load[at];
    pivot = at;
  }
  is_cut_[order_[pivot]] = true;
  tasks.push_back({Method::kCut, part_at(pivot), random_.next(), pivot});
}

void OrderSearch::add_proof_tasks(Index summit, Bytes floor, std::vector<Task>& tasks) {
  const Range part = part_at(summit);
  if (part.size() > tuning::kOrderWidestSets) return;
  const std::size_t way = rounds_ % 2;
  DeadSets& near = just_below_[way];
  DeadSets& far = far_below_[1 - way];
  near.set_limit(peak_ - 1);
  tasks.push_back({.method = Method::kSets, .range = part, .dead = &near});
  if (floor > bound_) {
    far.set_limit(floor);
  } else if (far.limit() < floor || far.limit() >= peak_ - 1) {
    far.set_limit(floor + (peak_ - 1 - floor) / 2);
  }
  if (far.limit() < peak_ - 1) tasks.push_back({.method = Method::kSets, .range = part, .dead = &far});
}

// The windows do not overlap. Where there are few, each is annealed several times.
void OrderSearch::add_window_tasks(std::span<const Index> highest, std::vector<Task>& tasks) {
  std::vector<Range> windows;
  for (const Index at : highest) {
    if (std::ranges::any_of(windows, [&](Range window) { return window.begin <= at && at < window.end; })) continue;
    const Index width = tuning::kOrderNarrowestWindow << random_.below(tuning::kOrderWindowDoublings);
    Range window = part_at(at);
    if (window.size() > width) {
      window.begin = std::clamp(at - width / 4 - random_.below(width / 2), window.begin, window.end - width);
      window.end = window.begin + width;
    }
    for (const Range other : windows) {
      if (other.end <= at) window.begin = std::max(window.begin, other.end);
      if (other.begin > at) window.end = std::min(window.end, other.begin);
    }
    windows.push_back(window);
    if (std::ssize(windows) == tuning::kOrderMostWindows) break;
  }
  const auto copies =
      std::max<std::ptrdiff_t>(1, std::min(1 + stalls_ / 4, tuning::kOrderMostAnnealers) / std::ssize(windows));
  for (const Range window : windows) {
    if (window != part_at(highest[0]) || window.size() > tuning::kOrderWidestSets) {
      tasks.push_back({Method::kSets, window, random_.next()});
    }
    for (std::ptrdiff_t copy = 0; copy < copies; ++copy) tasks.push_back({Method::kAnneal, window, random_.next()});
  }
}

OrderSearch::Finding OrderSearch::perform(const Task& task, Bytes floor, Ticks effort, Ticks most,
                                          const Interrupt& interrupt) const {
  const LoadGraph window = window_of(graph(), order_, positions_, task.range, profile_.before[task.range.begin]);
  const std::span<const Index> steps = task.range.of(order_);
  Finding finding{.order = {}, .summit = {}, .ticks = kPassesPerWindow * window.pass()};
  if (task.method == Method::kSets) {
    DeadSets own(task.seed % 2 == 0 ? Way::kForward : Way::kBackward);
    DeadSets& dead = task.dead != nullptr ? *task.dead : own;
    const Bytes peak = std::ranges::max(task.range.of(profile_.load));
    own.set_limit(peak - 1 - (peak - 1 - floor) / (tuning::kOrderTopParts * (1 + stalls_) * (1 + stalls_)));
    SetOutcome outcome = search_sets(window, steps, dead, effort, interrupt);
    finding.order = std::move(outcome.order);
    finding.bound = outcome.refuted ? dead.limit() + 1 : 0;
    finding.ticks += outcome.ticks;
  } else {
    finding.order = numbered_order(window.size());
    if (task.method == Method::kCut) {
      Cut cut = cut_through(window, task.pivot - task.range.begin,
                            std::min(tuning::kOrderCutPasses * window.pass() + effort, most), interrupt);
      if (!cut.order.empty()) finding.order = std::move(cut.order);
      finding.bound = cut.load;
      finding.ticks += cut.ticks;
      effort /= 2;
    }
    Walk walk = anneal(window, std::move(finding.order), std::max(floor, finding.bound), task.seed, effort, interrupt);
    finding.order = std::move(walk.order);
    finding.ticks += walk.ticks;
  }
  if (!finding.order.empty()) finding.summit = summit_of(profile_of(window, finding.order).load);
  for (Index& step : finding.order) step = steps[step];
  return finding;
}

void OrderSearch::run_round(Bytes floor, Ticks most, Budget& budget) {
  const std::vector<Index> highest = highest_positions(floor);
  std::vector<Task> tasks;
  add_window_tasks(highest, tasks);
  add_cut_task(highest[0], floor, tasks);
  add_proof_tasks(highest[0], floor, tasks);
  const auto slots = static_cast<int>(tasks.size());
  const Ticks effort =
      std::min({tuning::kOrderFirstTurn * (1 + stalls_) + tuning::kOrderRoundPasses * graph().pass() / slots,
                tuning::kOrderLongestTurn, most / slots});
  std::vector<Finding> findings(slots);
  const Interrupt& interrupt = budget.scheduler().interrupt();
  budget.scheduler().run_all(slots, effort, [&](int slot) {
    if (!interrupt.due()) findings[slot] = perform(tasks[slot], floor, effort, most / 2, interrupt);
  });

  // The windows come first, so a part's finding is held against all of theirs together.
  const Summit before = summit_of(profile_.load);
  SearchStats stats;
  std::vector<Bytes> loads = profile_.load;
  for (int slot = 0; slot < slots; ++slot) {
    const Range range = tasks[slot].range;
    const Finding& finding = findings[slot];
    const Summit present = summit_of(range.of(loads));
    bool gained = range == part_at(range.begin) && finding.bound > bound_;
    if (gained) bound_ = finding.bound;
    if (!finding.order.empty() && finding.summit <= present) {
      gained |= finding.summit < present;
      std::ranges::copy(finding.order, order_.begin() + range.begin);
      std::ranges::fill(range.of(loads), 0);
      std::ranges::fill(range.of(loads).first(finding.summit.steps), finding.summit.load);
    }
    stats.add({kMethodNames[static_cast<std::size_t>(tasks[slot].method)], finding.ticks, 1, gained ? 1 : 0});
    stats.hidden_ticks += finding.ticks;
    cut_ticks_ += tasks[slot].method == Method::kCut ? finding.ticks : 0;
  }
  stats.hidden_ticks -= std::ranges::max(findings, {}, &Finding::ticks).ticks;
  stats.add({kMethodNames[0], graph().pass()});
  budget.spend(stats);
  all_ticks_ += stats.ticks();
  ticks_since_loosening_ += stats.ticks();
  ++rounds_;
  set_order(std::move(order_));
  stalls_ = summit_of(profile_.load) < before ? stalls_ / 2 : std::min(stalls_ + 1, 1024);
}

void OrderSearch::loosen(std::optional<Bytes> top, Ticks effort, Budget& budget) {
  Aim aim{.ceiling = peak_, .top = top.value_or(peak_)};
  aim.slack = draw_slack(aim.top, random_);
  const Index width = tuning::kOrderLooseningWindow << random_.below(tuning::kOrderLooseningDoublings);
  std::vector<Range> windows;
  for (Index begin = graph().size() > width ? -random_.below(width) : 0; begin < graph().size(); begin += width) {
    const Range window{std::max(begin, 0), std::min(begin + width, graph().size())};
    if (std::ranges::max(window.of(profile_.load)) > aim.top - aim.slack) windows.push_back(window);
  }
  if (windows.empty()) return;
  effort = std::min(effort, budget.left()) / std::ssize(windows);
  const std::uint64_t seed = random_.next();
  const Interrupt& interrupt = budget.scheduler().interrupt();
  std::vector<Ticks> ticks(windows.size());
  Order loosened = order_;
  budget.scheduler().run_all(static_cast<int>(windows.size()), effort, [&](int slot) {
    if (interrupt.due()) return;
    const Range range = windows[slot];
    const LoadGraph window = window_of(graph(), order_, positions_, range, profile_.before[range.begin]);
    const std::array aims{Aim{&window, aim.ceiling, aim.top, aim.slack}};
    const Walk walk = flatten(aims, numbered_order(range.size()), mix(seed, slot), effort, interrupt);
    for (Index at = 0; at < range.size(); ++at) loosened[range.begin + at] = order_[range.begin + walk.order[at]];
    ticks[slot] = walk.ticks + kPassesPerWindow * window.pass();
  });
  const Bytes before = peak_;
  set_order(std::move(loosened));
  const Ticks total = std::accumulate(ticks.begin(), ticks.end(), Ticks{0});
  budget.spend(
      {{{"order-flattening", total + graph().pass(), 1, peak_ < before ? 1 : 0}}, total - std::ranges::max(ticks)});
  static_cast<void>(budget.interrupted());
}

void OrderSearch::run(Bytes enough, Ticks effort, Budget& budget) {
  const Ticks until = budget.spent() + effort;
  while (!is_settled(enough) && budget.spent() < until && !budget.exhausted()) {
    if (!has_tried_lists_) {
      try_list_schedules(budget);
      continue;
    }
    run_round(std::max(bound_, enough), budget.left(), budget);
    if (rounds_ % tuning::kOrderLooseningEvery != 0 || is_settled(enough)) continue;
    loosen(std::nullopt, std::exchange(ticks_since_loosening_, 0) / 2, budget);
  }
}

}  // namespace snugfit::order
