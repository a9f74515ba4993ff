#include "cpu/greedy/orders.h"

#include <bit>
#include <numeric>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/util/sort.h"

namespace snugfit {

Order rank_blocks(const Instance& instance, Ranking ranking) {
  Order order(instance.size());
  std::iota(order.begin(), order.end(), 0);
  const auto width = [&](Index b) { return instance.blocks[b].width(); };
  const auto size = [&](Index b) { return instance.blocks[b].size; };
  const auto rank_by = [&](auto key) { sort_by(order, [&](Index b) { return -static_cast<std::int64_t>(key(b)); }); };
  if (ranking == Ranking::kArea) {
    // A positive float's bits sort as it does, and one multiplication rounds alike everywhere.
    rank_by([&](Index b) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(width(b)) * static_cast<float>(size(b)));
    });
  } else if (ranking == Ranking::kHint) {
    rank_by(size);
    rank_by([&](Index b) { return instance.hint[b] < 0 ? 0 : kSky - instance.hint[b]; });
  } else if (ranking == Ranking::kSizeThenStart) {
    rank_by(size);
  } else if (ranking == Ranking::kWidth || ranking == Ranking::kLoadThenWidth) {
    rank_by(size);
    rank_by(width);
  } else if (ranking == Ranking::kSize || ranking == Ranking::kLoadThenSize) {
    rank_by(width);
    rank_by(size);
  }
  if (ranking == Ranking::kLoadThenWidth || ranking == Ranking::kLoadThenSize) {
    const std::vector<Height> loads = max_by_block(instance, section_loads(instance));
    rank_by([&](Index b) { return loads[b]; });
  }
  return order;
}

}  // namespace snugfit
