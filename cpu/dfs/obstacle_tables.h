// Where an instance's obstacles stand in the way, by section and by block.
#pragma once

#include "cpu/dfs/lists.h"

namespace snugfit {

struct ObstacleTables {
  // Obstacles are rounded up to the `grain`. Both tables are empty if there are none.
  ObstacleTables(const Instance& instance, Height grain);

  // The lowest offset at or above `height` at which the block's item is aligned and meets no obstacle.
  [[nodiscard]] Height lowest_start(const Instance& instance, Index block, Height height) const {
    height = instance.align_up(block, height);
    if (barred.empty()) return height;
    for (const auto [low, high] : barred[block]) {
      if (low > height) break;
      if (height < high) height = instance.align_up(block, high);
    }
    return height;
  }

  Lists<AddressRange> occupied;  // by section: its obstacles, rising
  Lists<AddressRange> barred;    // by block: offsets at which its item would meet an obstacle, rising
};

}  // namespace snugfit
