#include "cpu/dfs/search_space.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <numeric>

#include "core/lowering/bounds.h"
#include "core/lowering/instance_form.h"
#include "core/lowering/pair_graph.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

constexpr std::int64_t kSearchBytesPerBlock = 1000;  // its state, its frames and their branches
constexpr std::int64_t kSearchBytesPerSection = 64;  // its floor, room and scores
constexpr std::int64_t kSearchBytesPerEntry = 16;    // the trails, per entry of the tables

// With constraints a placement raises blocks to heights of their own, each of which is logged.
std::int64_t trail_factor(const Instance& instance) {
  return !instance.sibling.empty() ? 8 : instance.unconstrained() ? 1 : 3;
}

// This table is built first, so it checks that there is room for them all.
Lists<Index> covering_blocks(const Instance& instance) {
  constexpr int kMargin = 64;  // a table this many times the largest worth searching is refused
  if (SearchSpace::table_size(instance) > kMargin * tuning::kDfsLargestTable) throw std::bad_alloc();
  std::vector<std::uint64_t> widths(instance.size());
  std::ranges::transform(instance.blocks, widths.begin(), &Block::width);
  return list_by_section<Index>(instance.sections, instance.blocks, widths, [](Index b) { return b; });
}

// The two blocks are whole items, and differ in nothing but perhaps their size.
bool alike(const Instance& instance, Index a, Index b) {
  return instance.blocks[a].first == instance.blocks[b].first && instance.blocks[a].last == instance.blocks[b].last &&
         instance.sibling_of(a) == a && instance.sibling_of(b) == b &&
         instance.alignment_of(a) == instance.alignment_of(b) && instance.phase_of(a) == instance.phase_of(b) &&
         instance.head_of(a) == instance.head_of(b) && instance.hollow_of(a) == instance.hollow_of(b);
}

}  // namespace

std::int64_t SearchSpace::table_size(const Instance& instance) {
  std::int64_t size = total_width(instance);
  // Raising one block of an item raises all the others.
  instance.for_items([&](Index b) {
    std::int64_t blocks = 0;
    instance.for_item(b, [&](Index) { ++blocks; });
    size += blocks * (blocks - 1);
  });
  if (instance.obstacles.empty()) return size;
  // An obstacle is listed under its sections and under the blocks that it meets.
  std::vector<Index> ended(instance.sections + 1);
  for (const Block& block : instance.blocks) ++ended[block.last];
  std::partial_sum(ended.begin(), ended.end(), ended.begin());
  const std::vector<Index> started = first_blocks(instance);
  for (const Obstacle& obstacle : instance.obstacles) {
    size += std::int64_t{4} * (obstacle.last - obstacle.first + started[obstacle.last] - ended[obstacle.first]);
  }
  return size;
}

bool SearchSpace::is_affordable(const Instance& instance, std::int64_t table_size) {
  // With constraints few candidates are alike, so a dive keeps a branch for most pairs of blocks that meet.
  constexpr int kEntriesPerBranch = 8;
  return table_size <= tuning::kDfsLargestTable / trail_factor(instance) &&
         (instance.unconstrained() || meetings_in(instance) <= tuning::kDfsLargestTable / kEntriesPerBranch);
}

std::int64_t SearchSpace::bytes_per_search() const {
  return kSearchBytesPerBlock * instance.size() + kSearchBytesPerSection * instance.sections +
         kSearchBytesPerEntry * trail_factor(instance) * std::ssize(covering.values);
}

SearchSpace::SearchSpace(const Instance& searched)
    : instance(searched),
      grain(grain_of(instance)),
      plain(grain == 1 && instance.obstacles.empty()),
      load(sum_by_section(instance, [this](Index b) { return padded_size(b); })),
      first_block(first_blocks(instance)),
      crossing(crossing_items(instance)),
      covering(covering_blocks(instance)),
      obstacles(instance, grain),
      stack_group(instance.size()),
      twin(instance.size()) {
  assert(flaw_of(instance) == Flaw::kNoFlaw);
  for (const Height section_load : load) largest_load = std::max(largest_load, section_load);
  for (Index b = 0; b < instance.size(); ++b) {
    const bool like_previous = b > 0 && alike(instance, b - 1, b);
    stack_group[b] = like_previous && instance.alignment_of(b) == 1 ? stack_group[b - 1] : b;
    twin[b] = like_previous && instance.blocks[b - 1].size == instance.blocks[b].size;
  }
  cost = Ticks{30} * instance.size() +
         static_cast<Ticks>(covering.values.size() + 2 * obstacles.occupied.values.size()) +
         Ticks{20} * static_cast<Ticks>(obstacles.barred.values.size());
}

}  // namespace snugfit
