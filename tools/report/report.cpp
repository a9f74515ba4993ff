#include "tools/report/report.h"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/check/checker_order.h"
#include "core/checker.h"
#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "core/lowering/alias_groups.h"
#include "core/lowering/clique_bound.h"
#include "core/util/sort.h"
#include "tools/metrics/features.h"

namespace snugfit {
namespace {

// Each alias group at addresses of its own, which is enough to measure the load.
std::vector<Bytes> end_to_end(const Problem& problem) {
  const AliasGroups groups(problem);
  std::vector<Bytes> offsets(problem.buffers());
  for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) {
    Bytes& extent = offsets[groups.leader_of(buffer)];
    extent = std::max(extent, groups.shift_of(buffer) + problem.size[buffer]);
  }
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), Bytes{0});
  for (std::size_t buffer = offsets.size(); buffer-- > 0;) {
    offsets[buffer] = offsets[groups.leader_of(buffer)] + groups.shift_of(buffer);
  }
  return offsets;
}

bool can_draw(const Problem& problem, std::span<const Bytes> offsets, std::span<const PoolIndex> pools) {
  return offsets.size() == problem.buffers() && (pools.empty() || pools.size() == offsets.size()) &&
         std::ranges::all_of(offsets, [](Bytes offset) { return 0 <= offset && offset <= kMaxTotalBytes; }) &&
         std::ranges::all_of(pools, [&](PoolIndex pool) { return 0 <= pool && pool < problem.pool_count(); });
}

std::vector<Time> times_of(std::span<const Fragmentation> pools) {
  std::vector<Time> times;
  for (const Fragmentation& pool : pools) {
    const auto earlier = std::ssize(times);
    times.reserve(times.size() + pool.timeline.size());
    for (const Usage& usage : pool.timeline) times.push_back(usage.time);
    std::inplace_merge(times.begin(), times.begin() + earlier, times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());
  }
  if (times.empty()) times = {0, 1};
  return times;
}

bool has_long_pause(std::span<const Time> times) {
  constexpr std::size_t kFewTimes = 4;
  double longest = 0;
  for (std::size_t at = 1; at < times.size(); ++at) longest = std::max(longest, duration_of(times[at - 1], times[at]));
  return times.size() > kFewTimes && longest > 0.8 * duration_of(times.front(), times.back());
}

// The plan's, or if the operators cannot run so, one in which they can.
std::vector<std::size_t> order_to_draw(const Problem& problem, std::span<const std::size_t> order) {
  if (!problem.has_graph()) return {};
  if (order.empty() || checking::order_fault(problem, order)) return runnable_order(problem);
  return {order.begin(), order.end()};
}

constexpr Features kOptionalSharing = kExclusions | kMayShare | kBranches;

// Where buffers choose their pools, no one pool's peak has a telling bound. Where the load is a bound, it is enough.
std::vector<std::optional<Bytes>> lower_bounds_of(const Report& report, std::span<const Bytes> proved) {
  const Problem& problem = report.stated;
  std::vector<std::optional<Bytes>> bounds(problem.pool_count());
  if (problem.has_flexible_buffers()) return bounds;
  if (proved.size() == bounds.size()) return {proved.begin(), proved.end()};
  if (bounds.size() == 1 && (features_of(problem) & (kOptionalSharing | kClocks)) != 0) {
    bounds[0] = clique_bound(scheduled(problem, report.order));
  }
  return bounds;
}

}  // namespace

Report::Report(const Problem& planned, std::span<const Bytes> offsets, ReportOptions options)
    : stated(planned),
      order(order_to_draw(planned, options.order)),
      timeline(planned.has_graph() || planned.has_clocks() ? std::make_shared<Problem>(on_timeline(planned, order))
                                                           : nullptr),
      problem(timeline ? *timeline : planned),
      title(std::move(options.title)),
      verdict(std::move(options.verdict)),
      findings(std::move(options.findings)),
      placed(can_draw(planned, offsets, options.pools)),
      has_streams((features_of(planned) & kClocks) != 0),
      spill_bound(options.spill_bound) {
  bool may_overlap = (features_of(problem) & (kOptionalSharing | kAliases)) != 0;
  const char* judgement = "no plan";
  if (placed || !offsets.empty()) {
    const CheckResult checked = check(stated, offsets, options.capacity, options.pools, options.order);
    valid = !checked.fault;
    judgement = valid ? "valid" : "invalid";
    if (checked.only_overflows) {
      findings.push_back({"The placement drawn here is not a plan: " + *checked.fault});
    } else if (!valid) {
      findings.push_back({"The plan is invalid: " + *checked.fault});
      may_overlap = true;
    }
  }
  if (verdict.empty()) verdict = judgement;
  layouts = placed ? layouts_of(problem, offsets, options.pools, options.capacity)
                   : layouts_of(problem, end_to_end(problem), {}, options.capacity);
  for (Layout& layout : layouts) {
    Fragmentation& measured = fragmentation.emplace_back(fragmentation_of(layout));
    overlaps.push_back(placed && may_overlap ? overlaps_of(problem, stated.may_share.size(), layout, kMostOverlaps)
                                             : std::vector<Overlap>());
    if (placed || measured.timeline.empty()) continue;
    measured.at_peak = snapshot_of(layout, std::ranges::max_element(measured.timeline, {}, &Usage::live)->time);
  }
  if (placed) pools.assign(options.pools.begin(), options.pools.end());
  lower_bounds = lower_bounds_of(*this, options.lower_bounds);
  if (stated.has_graph()) {
    writers = writers_of(stated);
    times.resize(order.size() + 1);
    std::iota(times.begin(), times.end(), 0);
  } else {
    times = times_of(fragmentation);
    even_steps = has_long_pause(times);
  }
  groupings = groupings_of(stated, problem, writers);
}

std::optional<std::string> Report::operator_at(Time time) const {
  if (time < 0 || time >= std::ssize(order)) return std::nullopt;
  return stated.graph.name_of(order[time]);
}

std::int64_t Report::steps_down(std::size_t buffer) const {
  if (pools.empty()) return 0;
  const std::span<const PoolIndex> allowed = stated.pools_of(buffer);
  const auto found = std::ranges::find(allowed, pools[buffer]);
  return found == allowed.end() ? 0 : found - allowed.begin();
}

Spill Report::spill_in(PoolIndex pool) const {
  Spill spill;
  for (std::size_t buffer = 0; buffer < pools.size(); ++buffer) {
    const std::int64_t steps = pools[buffer] == pool ? steps_down(buffer) : 0;
    if (steps == 0) continue;
    spill = {spill.buffers + 1, spill.bytes + stated.size[buffer], spill.cost + steps * stated.spill_cost_of(buffer)};
  }
  return spill;
}

bool Report::load_may_shrink() const { return (features_of(problem) & (kOptionalSharing | kFlexiblePools)) != 0; }

std::vector<Group> Report::groups_at_peak(const Grouping& grouping, PoolIndex pool) const {
  std::vector<Group> groups = grouping.groups;
  for (Group& group : groups) group.bytes = 0;
  for (const std::size_t at : fragmentation[pool].at_peak.holdings) {
    const Holding& holding = layouts[pool].holdings[at];
    groups[grouping.group_of[holding.buffer]].bytes += holding.high - holding.low;
  }
  std::erase_if(groups, [](const Group& group) { return group.bytes == 0; });
  sort_by(groups, [](const Group& group) { return -group.bytes; });
  return groups;
}

void Report::require_page_size(const Problem& problem) {
  constexpr std::size_t kMostRectangles = 2'000'000;
  if (problem.buffers() + 2 * problem.gaps.size() <= kMostRectangles) return;
  throw std::length_error("a page holds at most " + std::to_string(kMostRectangles) +
                          " buffers, with each gap counted as two; an SVG picture has no limit");
}

std::size_t Report::rank_of(Time time, std::size_t near) const {
  std::size_t first = near;
  std::size_t last = near;
  for (std::size_t step = 1; first > 0 && times[first] > time; step *= 4) first -= std::min(first, step);
  for (std::size_t step = 1; last < times.size() && times[last] < time; step *= 4) {
    last = std::min(times.size(), last + step);
  }
  return std::lower_bound(times.data() + first, times.data() + last, time) - times.data();
}

}  // namespace snugfit
