// The baselines that place each buffer once.
#include "cpu/greedy/occupancy.h"
#include "tools/baselines/algorithms.h"
#include "tools/simulate/heap.h"
#include "tools/simulate/projection.h"
#include "tools/simulate/replay.h"

namespace snugfit::baseline {
namespace {

Bytes alignment_in_pool(const Problem& problem, std::size_t buffer) {
  return common_alignment(problem.alignment_of(buffer), problem.pool(0).alignment);
}

}  // namespace

std::vector<Bytes> end_to_end(const Problem& problem) {
  std::vector<Bytes> offsets(problem.buffers());
  Bytes end = 0;
  for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) {
    offsets[buffer] = round_up(end, alignment_in_pool(problem, buffer));
    end = offsets[buffer] + problem.size[buffer];
    if (end > kMaxTotalBytes) throw Unsupported("its plan would be past the limit on addresses");
  }
  return offsets;
}

// MLIR's bestFitMemoryPlanner. The gap between the highest live buffer and the arena's end counts like any other.
std::vector<Bytes> best_fit_in_time_order(const Problem& problem) {
  const std::size_t count = problem.buffers();
  Heap heap(Fit::kBestAligned, kMaxTotalBytes);
  std::vector<Grant> grants(count);
  std::vector<Bytes> offsets(count);
  const Trace trace(problem);
  for (const std::uint32_t event : trace.events()) {
    if (event < count) {
      heap.release(grants[event]);
      continue;
    }
    const std::size_t buffer = event - count;
    const std::optional<Grant> grant = heap.allocate({problem.size[buffer], alignment_in_pool(problem, buffer)});
    if (!grant) throw Unsupported("its plan would be past the limit on addresses");
    grants[buffer] = *grant;
    offsets[buffer] = grant->offset;
  }
  return offsets;
}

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
