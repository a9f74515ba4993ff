#include "tools/report/report.h"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/checker.h"
#include "core/lowering/alias_groups.h"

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

}  // namespace

Report::Report(const Problem& planned, std::span<const Bytes> offsets, ReportOptions options)
    : problem(planned),
      title(std::move(options.title)),
      verdict(std::move(options.verdict)),
      findings(std::move(options.findings)),
      placed(can_draw(planned, offsets, options.pools)) {
  const char* judgement = "no plan";
  if (placed || !offsets.empty()) {
    const CheckResult checked = check(problem, offsets, options.capacity, options.pools);
    valid = !checked.fault;
    judgement = valid ? "valid" : "invalid";
    if (checked.only_overflows) {
      findings.push_back({"The placement drawn here is not a plan: " + *checked.fault});
    } else if (!valid) {
      findings.push_back({"The plan is invalid: " + *checked.fault});
    }
  }
  if (verdict.empty()) verdict = judgement;
  layouts = placed ? layouts_of(problem, offsets, options.pools, options.capacity)
                   : layouts_of(problem, end_to_end(problem), {}, options.capacity);
  for (Layout& layout : layouts) {
    Fragmentation& measured = fragmentation.emplace_back(fragmentation_of(layout));
    if (placed || measured.timeline.empty()) continue;
    measured.at_peak = snapshot_of(layout, std::ranges::max_element(measured.timeline, {}, &Usage::live)->time);
  }
  times = times_of(fragmentation);
  even_steps = has_long_pause(times);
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
