#include "cpu/dfs/obstacle_tables.h"

#include <algorithm>

#include "core/util/merge_touching.h"

namespace snugfit {
namespace {

std::vector<std::uint64_t> obstacle_lows(const Instance& instance) {
  std::vector<std::uint64_t> lows(instance.obstacles.size());
  std::ranges::transform(instance.obstacles, lows.begin(), &Obstacle::low);
  return lows;
}

Lists<AddressRange> occupied_ranges(const Instance& instance, Height grain) {
  return list_by_section<AddressRange>(instance.sections, instance.obstacles, obstacle_lows(instance), [&](Index o) {
    return AddressRange{instance.obstacles[o].low, round_up(instance.obstacles[o].high, grain)};
  });
}

Lists<AddressRange> barred_offsets(const Instance& instance, const Lists<AddressRange>& occupied) {
  std::vector<Obstacle> by_start = instance.obstacles;
  std::ranges::sort(by_start, {}, &Obstacle::first);
  Lists<AddressRange> barred;
  barred.starts.push_back(0);
  for (Index b = 0; b < instance.size(); ++b) {
    instance.for_item(b, [&](Index member) {
      const Block& block = instance.blocks[member];
      const auto bar = [&](Height low, Height high) {
        barred.values.push_back({low - block.size + 1, high - instance.hollow_of(member)});
      };
      for (const AddressRange& range : occupied[block.first]) bar(range.low, range.high);
      auto later = std::ranges::upper_bound(by_start, block.first, {}, &Obstacle::first);
      for (; later != by_start.end() && later->first < block.last; ++later) bar(later->low, later->high);
    });
    merge_touching<&AddressRange::low, &AddressRange::high>(barred.values, barred.starts.back());
    barred.starts.push_back(list_start(std::ssize(barred.values)));
  }
  return barred;
}

}  // namespace

ObstacleTables::ObstacleTables(const Instance& instance, Height grain) {
  if (instance.obstacles.empty()) return;
  occupied = occupied_ranges(instance, grain);
  barred = barred_offsets(instance, occupied);
}

}  // namespace snugfit
