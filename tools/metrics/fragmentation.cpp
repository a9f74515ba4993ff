#include "tools/metrics/fragmentation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/lowering/lowering.h"

namespace snugfit {

Snapshot snapshot_of(const Layout& layout, Time time) {
  const Bytes arena = layout.arena();
  Snapshot snapshot;
  Usage& usage = snapshot.usage;
  usage.time = time;
  for (std::size_t at = 0; at < layout.holdings.size(); ++at) {
    if (layout.holdings[at].covers(time)) snapshot.holdings.push_back(at);
  }
  std::ranges::sort(snapshot.holdings, {}, [&](std::size_t at) { return std::pair(layout.holdings[at].low, at); });
  std::vector<ByteRange> live;
  std::vector<ByteRange> taken = layout.reserved;
  for (const std::size_t at : snapshot.holdings) {
    const Holding& holding = layout.holdings[at];
    live.push_back({holding.low, holding.high});
    taken.push_back(layout.padded_range(at));
    usage.top = std::max(usage.top, holding.high);
  }
  usage.live = total_of(merge_ranges(std::move(live)));
  taken = merge_ranges(std::move(taken));
  usage.free = arena - total_of(taken);
  usage.padding = std::max<Bytes>(0, arena - usage.free - usage.live - total_of(layout.reserved));

  std::array<FreeBlocks, 64> classes{};
  taken.push_back({arena, arena});
  Bytes below = 0;
  for (const ByteRange& range : taken) {
    const Bytes block = range.begin - std::exchange(below, range.end);
    if (block == 0) continue;
    usage.largest_free = std::max(usage.largest_free, block);
    const auto power = std::bit_width(static_cast<std::uint64_t>(block)) - 1;
    classes[power] = {Bytes{1} << power, classes[power].count + 1, classes[power].bytes + block};
  }
  std::ranges::copy_if(classes, std::back_inserter(snapshot.histogram), &FreeBlocks::count);
  return snapshot;
}

Fragmentation fragmentation_of(const Layout& layout) {
  Fragmentation result;
  if (layout.holdings.empty()) {
    result.at_peak = snapshot_of(layout, 0);
    return result;
  }
  result.timeline = timeline_of(layout);
  const std::vector<Usage>& timeline = result.timeline;
  const auto height = [](const Usage& usage) { return std::pair(usage.top, usage.live); };
  result.at_peak = snapshot_of(layout, std::ranges::max_element(timeline, {}, height)->time);
  const double span = duration_of(timeline.front().time, timeline.back().time);
  for (std::size_t at = 0; at + 1 < timeline.size(); ++at) {
    const Usage& usage = timeline[at];
    const double weight = duration_of(usage.time, timeline[at + 1].time) / span;
    result.load = std::max(result.load, usage.live);
    result.mean_internal += weight * usage.internal();
    result.mean_external += weight * usage.external();
    result.mean_utilisation += weight * usage.utilisation();
  }
  return result;
}

}  // namespace snugfit
