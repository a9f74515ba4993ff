// The baselines that place each buffer once.
#include "cpu/greedy/occupancy.h"
#include "tools/baselines/algorithms.h"

namespace snugfit::baseline {

Offsets first_fit_decreasing(const Job& job) { return first_fit_items(job, items_by_size(job)).offsets; }

// XLA's GlobalDecreasingSizeBestFitHeap in its spatial order. The space above everything counts as the largest gap.
Offsets best_fit_decreasing(const Job& job) {
  const Instance& instance = job.instance;
  const Ticks patience = 40 * kMicrosecond * instance.size() + 1'000 * kMillisecond;
  Occupancy occupancy(instance);
  Offsets offsets(instance.size());
  for (const std::uint32_t item : items_by_size(job)) {
    if (occupancy.ticks() > patience) throw Unsupported("looks at every gap for each buffer, and there are too many");
    if (job.options.interrupt.due()) return {};
    const auto block = static_cast<Index>(item);
    std::pair<Height, Height> best{kSky, kSky};  // the room to spare, and the offset
    for (Height from = instance.head_of(block); best.first > 0;) {
      const Height offset = occupancy.lowest_free(block, from);
      const Height spare = occupancy.headroom(offset);
      best = std::min(best, {spare, offset});
      if (spare == kSky) break;
      from = offset + spare + 1;
    }
    occupancy.take(block, best.second);
    instance.for_item(block, [&](Index member) { offsets[member] = best.second; });
  }
  return offsets;
}

}  // namespace snugfit::baseline
