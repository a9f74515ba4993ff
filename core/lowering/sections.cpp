#include "core/lowering/sections.h"

#include <algorithm>
#include <numeric>

#include "core/util/sort.h"

namespace snugfit {
namespace {

// For each section, and for the end of time, how many blocks start before it.
std::vector<Index> count_earlier_starts(std::span<const Block> blocks, Section sections) {
  std::vector<Index> counts(sections + 1);
  for (const Block& block : blocks) ++counts[block.first + 1];
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

}  // namespace

Section squeeze(std::span<const std::uint64_t> starts, std::span<const std::uint64_t> ends, std::span<Block> blocks) {
  const std::vector<std::uint32_t> by_start = sorted_order(starts);
  const std::vector<std::uint32_t> by_end = sorted_order(ends);
  Section sections = 0;
  std::size_t started = 0;
  for (const std::uint32_t ending : by_end) {
    const std::size_t started_before = started;
    while (started < by_start.size() && starts[by_start[started]] < ends[ending]) {
      blocks[by_start[started++]].first = sections;
    }
    sections += static_cast<Section>(started > started_before);
    blocks[ending].last = sections;
  }
  return sections;
}

std::vector<Index> instance_order(std::span<const Block> blocks, Section sections) {
  std::vector<Index> next = count_earlier_starts(blocks, sections);
  std::vector<Index> order(blocks.size());
  for (Index b = 0; b < static_cast<Index>(blocks.size()); ++b) order[next[blocks[b].first]++] = b;
  for (Section x = 0; x < sections; ++x) {
    std::sort(order.begin() + (x == 0 ? 0 : next[x - 1]), order.begin() + next[x], [&](Index a, Index b) {
      return comes_before(blocks[a], blocks[b]) || (a < b && !comes_before(blocks[b], blocks[a]));
    });
  }
  return order;
}

std::vector<Index> first_blocks(const Instance& instance) {
  return count_earlier_starts(instance.blocks, instance.sections);
}

std::vector<Height> section_loads(const Instance& instance) {
  std::vector<Height> loads =
      sum_by_section(instance, [&](Index b) { return instance.blocks[b].size - instance.hollow_of(b); });
  if (instance.obstacles.empty()) return loads;
  const std::vector<Height> taken = sum_over_spans(instance.sections, instance.obstacles, [&](Index o) {
    return instance.obstacles[o].high - instance.obstacles[o].low;
  });
  for (Section x = 0; x < instance.sections; ++x) loads[x] += taken[x];
  return loads;
}

std::int64_t total_width(const Instance& instance) {
  std::int64_t widths = 0;
  for (const Block& block : instance.blocks) widths += block.width();
  return widths;
}

Index mean_crowd(const Instance& instance) {
  return static_cast<Index>(total_width(instance) / (instance.sections + 1) + 1);
}

std::vector<SectionRange> item_hulls(const Instance& instance) {
  std::vector<SectionRange> hulls(instance.size());
  instance.for_items([&](Index b) {
    const SectionRange hull = instance.hull_of(b);
    instance.for_item(b, [&](Index member) { hulls[member] = hull; });
  });
  return hulls;
}

std::vector<Index> crossing_items(const Instance& instance) {
  std::vector<Index> crossing(instance.sections + 2);
  for (Index b = 0; b < instance.size(); ++b) {
    const Index next = instance.sibling_of(b);
    ++crossing[instance.blocks[b].first + 1];
    --crossing[next > b ? instance.blocks[next].first + 1 : instance.blocks[b].last];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
  crossing.pop_back();
  return crossing;
}

}  // namespace snugfit
