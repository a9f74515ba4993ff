#include "solver/pools/spill_model.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "core/graph.h"
#include "core/lowering/bounds.h"
#include "core/lowering/lowering.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

// Keeps the longer of what lies before and after [from, until).
void withdraw(Problem& problem, std::size_t buffer, Time from, Time until) {
  Time& lower = problem.lower[buffer];
  Time& upper = problem.upper[buffer];
  if (until <= lower || upper <= from || until <= from) return;
  const auto length = [](Time begin, Time end) {
    return begin < end ? static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin) : 0;
  };
  if (length(lower, from) >= length(until, upper)) {
    upper = std::max(lower, from);
  } else {
    lower = until;
  }
}

void withdraw_smaller(Problem& problem, std::size_t a, std::size_t b) {
  if (std::pair(problem.size[a], problem.lower[b]) > std::pair(problem.size[b], problem.lower[a])) std::swap(a, b);
  withdraw(problem, a, problem.lower[b], problem.upper[b]);
}

// Each arm gives way for as long as the heavier ones last.
void withdraw_lighter_arms(Problem& problem, Branch arms) {
  sort_by(arms, [&](const std::vector<std::size_t>& arm) {
    Bytes bytes = 0;
    for (const std::size_t buffer : arm) bytes += problem.size[buffer];
    return -bytes;
  });
  Time from = std::numeric_limits<Time>::max();
  Time until = std::numeric_limits<Time>::min();
  for (const std::vector<std::size_t>& arm : arms) {
    for (const std::size_t buffer : arm) withdraw(problem, buffer, from, until);
    for (const std::size_t buffer : arm) {
      if (problem.lower[buffer] >= problem.upper[buffer]) continue;
      from = std::min(from, problem.lower[buffer]);
      until = std::max(until, problem.upper[buffer]);
    }
  }
}

// Every two buffers that are live together in it conflict in the problem. Separations are dropped too: they would add
// sections past the end of time, and evicting a separated buffer would seem to relieve every section up to those.
Problem plain_relaxation(const Problem& problem) {
  Problem plain = on_timeline(problem);
  for (Branch& arms : std::exchange(plain.branches, {})) withdraw_lighter_arms(plain, std::move(arms));
  for (const auto [a, b] : std::exchange(plain.exclusions, {})) withdraw_smaller(plain, a, b);
  for (const MayShare& pair : std::exchange(plain.may_share, {})) withdraw_smaller(plain, pair.buffer, pair.other);
  for (Gap& gap : plain.gaps) {
    gap.lower = std::max(gap.lower, plain.lower[gap.buffer]);
    gap.upper = std::min(gap.upper, plain.upper[gap.buffer]);
  }
  std::erase_if(plain.gaps, [](const Gap& gap) { return gap.lower >= gap.upper; });
  if (!problem.branches.empty() || !problem.exclusions.empty() || !problem.may_share.empty()) plain.exclusive.clear();
  plain.separations.clear();
  plain.penalties.clear();
  plain.hint.clear();
  return plain;
}

// By leader.
std::vector<bool> oversized_groups(const Problem& problem, const Lowered& lowered, std::span<const Cost> prices,
                                   Bytes capacity) {
  std::vector<bool> oversized(problem.buffers());
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    if (prices[buffer] == kMustStay || lowest_end(problem, lowered, buffer) <= capacity) continue;
    oversized[lowered.groups.leader_of(buffer)] = true;
  }
  return oversized;
}

// Returns, for each section and for the end of time, how many of those before it are left.
std::vector<Section> keep_overloaded(std::vector<Height>& excess) {
  std::vector<Section> before{0};
  for (const Height over : excess) before.push_back(before.back() + (over > 0 ? 1 : 0));
  std::erase_if(excess, [](Height over) { return over <= 0; });
  return before;
}

// Both pools have to be packed, so they share what the fullest section leaves over.
void leave_margin(SpillModel& model, Height next_capacity) {
  Height margin = next_capacity / tuning::kFillerMarginParts;
  for (Section x = 0; x < model.sections(); ++x) {
    margin = std::clamp<Height>((model.most_evicted[x] - model.excess[x]) / 2, 0, margin);
  }
  for (Height& most : model.most_evicted) most -= margin;
  model.leeway = margin / 2;
  const std::vector<Height> all =
      sum_over_spans(model.sections(), model.items, [&](Index item) { return model.items[item].size; });
  if (std::ranges::equal(all, model.most_evicted, std::less_equal())) model.most_evicted.clear();
}

}  // namespace

SpillModel spill_model(const Problem& problem, std::span<const Cost> prices, Bytes capacity,
                       std::optional<Bytes> next_capacity) {
  const Problem plain = plain_relaxation(problem);
  const Lowered lowered = lower(plain, Fidelity::kFull);
  SpillModel model;
  if (lowered.tightened || lowered.contradiction) return model;
  const Instance& instance = lowered.instance;
  const Height grain = grain_of(instance);
  model.capacity = round_up(std::clamp<Bytes>(capacity, 0, kMaxTotalBytes) / lowered.unit, grain);

  const std::vector<bool> oversized = oversized_groups(plain, lowered, prices, capacity);
  for (Index leader = 0; leader < std::ssize(oversized); ++leader) {
    if (!oversized[leader]) continue;
    model.oversized.push_back(leader);
    model.oversized_price += prices[leader];
  }
  const auto held = [&](Index b) { return round_up(instance.blocks[b].size, grain) - instance.hollow_of(b); };
  model.excess = sum_by_section(instance, [&](Index b) { return oversized[lowered.buffer_of[b]] ? 0 : held(b); });
  const std::vector<Height> fixed = sum_over_spans(instance.sections, instance.obstacles, [&](Index at) {
    return instance.obstacles[at].high - instance.obstacles[at].low;
  });
  for (Section x = 0; x < instance.sections; ++x) model.excess[x] += fixed[x] - model.capacity;
  const std::vector<Section> before = keep_overloaded(model.excess);

  model.items.reserve(instance.blocks.size());
  instance.for_items([&](Index b) {
    const Index leader = lowered.buffer_of[b];
    const SectionRange hull = instance.hull_of(b);
    if (prices[leader] == kMustStay || oversized[leader] || before[hull.first] == before[hull.last]) return;
    Height reach = 0;
    instance.for_item(b, [&](Index member) { reach = std::max(reach, instance.blocks[member].size); });
    model.items.push_back({before[hull.first], before[hull.last], round_up(reach, grain), prices[leader], leader});
    model.is_priced_by_size = model.is_priced_by_size && prices[leader] == reach * lowered.unit;
  });
  sort_by(model.items, &SpillModel::Item::first);
  if (!next_capacity) return model;

  const std::vector<Height> gone =
      sum_by_section(instance, [&](Index b) { return oversized[lowered.buffer_of[b]] ? held(b) : 0; });
  const Height next = std::clamp<Bytes>(*next_capacity, 0, kMaxTotalBytes) / lowered.unit;
  for (Section x = 0; x < instance.sections; ++x) {
    if (before[x] != before[x + 1]) model.most_evicted.push_back(next - gone[x]);
  }
  leave_margin(model, next);
  return model;
}

}  // namespace snugfit
