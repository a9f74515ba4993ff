// Where an instance's obstacles stand in the way, by section and by block.
#pragma once

#include "cpu/dfs/lists.h"

namespace snugfit {

struct ObstacleTables {
  // Obstacles are rounded up to the `grain`. Both tables are empty if there are none.
  ObstacleTables(const Instance& instance, Height grain);

  // The lowest offset at or above `height` at which the block's item is aligned and meets no obstacle.
  [[nodiscard]] Height lowest_start(const Instance& instance, Index block, Height height) const {
    const std::span<const AddressRange> ranges =
        barred.starts.empty() ? std::span<const AddressRange>() : barred[block];
    return lowest_clear(height, ranges.data(), ranges.data() + ranges.size(),
                        [&](Height from) { return instance.align_up(block, from); });
  }

  Lists<AddressRange> occupied;  // by section: its obstacles, rising
  Lists<AddressRange> barred;    // by block: offsets at which its item would meet an obstacle, rising
};

}  // namespace snugfit
