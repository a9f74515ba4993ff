#include "core/lowering/instance_form.h"

#include <algorithm>
#include <map>

namespace snugfit {
namespace {

bool columns_are_whole(const Instance& instance) {
  const auto is_whole = [&](const auto& column) { return column.empty() || column.size() == instance.blocks.size(); };
  return is_whole(instance.sibling) && is_whole(instance.hollow) && is_whole(instance.alignment) &&
         is_whole(instance.phase) && is_whole(instance.head) && is_whole(instance.hint);
}

bool lies_within(const Instance& instance, Section first, Section last, Height low, Height high) {
  return 0 <= first && first < last && last <= instance.sections && 0 <= low && low < high && high < kSky;
}

bool block_is_valid(const Instance& instance, Index b) {
  const auto [first, last, size] = instance.blocks[b];
  return lies_within(instance, first, last, instance.hollow_of(b), size) && instance.head_of(b) >= 0 &&
         0 <= instance.phase_of(b) && instance.phase_of(b) < instance.alignment_of(b);
}

bool items_are_rings(const Instance& instance) {
  std::vector<bool> seen(instance.sibling.size());
  for (Index start = 0; start < std::ssize(seen); ++start) {
    if (seen[start]) continue;
    for (Index b = start; instance.sibling[b] != start; b = instance.sibling[b]) {
      const Index next = instance.sibling[b];
      if (next <= b || next >= instance.size() || seen[next]) return false;
      if (instance.alignment_of(next) != instance.alignment_of(b) || instance.phase_of(next) != instance.phase_of(b))
        return false;
      seen[next] = true;
    }
  }
  return true;
}

bool obstacles_are_valid(const Instance& instance) {
  std::vector<Obstacle> obstacles = instance.obstacles;
  std::ranges::sort(obstacles, {}, &Obstacle::first);
  const auto is_within = [&](const Obstacle& o) { return lies_within(instance, o.first, o.last, o.low, o.high); };
  return std::ranges::all_of(obstacles, is_within) && !find_clash(obstacles);
}

}  // namespace

Flaw flaw_of(const Instance& instance) {
  if (!columns_are_whole(instance)) return Flaw::kColumn;
  for (Index b = 0; b < instance.size(); ++b) {
    if (!block_is_valid(instance, b)) return Flaw::kBlock;
  }
  const auto place = [](const Block& block) { return std::pair(block.first, -block.last); };
  if (!std::ranges::is_sorted(instance.blocks, {}, place)) return Flaw::kOrder;
  if (!items_are_rings(instance)) return Flaw::kItem;
  return obstacles_are_valid(instance) ? Flaw::kNoFlaw : Flaw::kObstacle;
}

std::optional<std::pair<std::size_t, std::size_t>> find_clash(std::span<const Obstacle> obstacles) {
  std::map<Height, std::size_t> by_address;  // disjoint; an obstacle that has ended leaves when another meets it
  for (std::size_t next = 0; next < obstacles.size(); ++next) {
    const Obstacle& obstacle = obstacles[next];
    for (auto above = by_address.lower_bound(obstacle.high); above != by_address.begin();) {
      const std::size_t other = std::prev(above)->second;
      if (obstacles[other].high <= obstacle.low) break;
      if (obstacles[other].last > obstacle.first) return std::pair(other, next);
      by_address.erase(std::prev(above));
    }
    by_address.emplace(obstacle.low, next);
  }
  return std::nullopt;
}

}  // namespace snugfit
