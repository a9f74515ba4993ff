#include "tools/metrics/layout.h"

#include "core/lowering/lowering.h"
#include "core/rectangles.h"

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

  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const PoolIndex pool = pools.empty() ? problem.pools_of(buffer)[0] : pools[buffer];
    Layout& layout = layouts[pool];
    const Bytes offset = offsets[buffer];
    const Bytes size = problem.size[buffer];
    const Bytes rounded = round_up(size, std::max(problem.alignment_of(buffer), problem.pool(pool).alignment));
    layout.peak = std::max(layout.peak, offset + size);
    if (size == 0) continue;
    for_each_rectangle(problem, buffer, [&](const Rectangle& held) {
      const Bytes padded = held.high == size ? rounded : held.high;
      layout.holdings.push_back(
          {buffer, held.lower, held.upper, offset + held.low, offset + held.high, offset + padded});
    });
  }
  return layouts;
}

}  // namespace snugfit
