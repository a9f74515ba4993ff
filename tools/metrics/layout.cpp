#include "tools/metrics/layout.h"

#include "core/lowering/lowering.h"

namespace snugfit {

std::vector<Layout> layouts_of(const Problem& problem, std::span<const Bytes> offsets, std::span<const PoolIndex> pools,
                               std::optional<Bytes> capacity) {
  std::vector<Layout> layouts(problem.pool_count());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    Layout& layout = layouts[pool];
    layout.reserved = merge_ranges(problem.pool(pool).reserved);
    layout.peak = layout.reserved.empty() ? 0 : layout.reserved.back().end;
    layout.capacity = problem.capacity_of(pool, capacity);
  }
  if (layouts.size() == 1) layouts[0].holdings.reserve(problem.buffers());

  auto gap = problem.gaps.begin();
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const PoolIndex pool = pools.empty() ? problem.pools_of(buffer)[0] : pools[buffer];
    Layout& layout = layouts[pool];
    const Bytes offset = offsets[buffer];
    const Bytes size = problem.size[buffer];
    const Bytes rounded = round_up(size, std::max(problem.alignment_of(buffer), problem.pool(pool).alignment));
    const auto hold = [&](Time lower, Time upper, Bytes low, Bytes high) {
      if (lower == upper || low == high) return;
      layout.holdings.push_back(
          {buffer, lower, upper, offset + low, offset + high, offset + (high == size ? rounded : high)});
    };
    Time from = problem.lower[buffer];
    for (; gap != problem.gaps.end() && gap->buffer == buffer; from = gap++->upper) {
      hold(from, gap->lower, 0, size);
      hold(gap->lower, gap->upper, gap->low, gap->high);
    }
    hold(from, problem.upper[buffer], 0, size);
    layout.peak = std::max(layout.peak, offset + size);
  }
  return layouts;
}

}  // namespace snugfit
