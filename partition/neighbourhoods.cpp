#include "partition/neighbourhoods.h"

#include <algorithm>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/util/sort.h"
#include "partition/thin_cuts.h"

namespace snugfit {
namespace {

std::vector<Obstacle> by_first_section(std::vector<Obstacle> obstacles) {
  sort_by(obstacles, &Obstacle::first);
  return obstacles;
}

// Joins obstacles of one span that touch. They come out lowest first.
void join_stacked(std::vector<Obstacle>& obstacles) {
  std::ranges::sort(obstacles, {}, [](const Obstacle& o) { return std::pair(o.low, o.first); });
  std::size_t end = 0;
  for (const Obstacle& next : obstacles) {
    Obstacle* const below = end == 0 ? nullptr : &obstacles[end - 1];
    if (below != nullptr && below->first == next.first && below->last == next.last && below->high == next.low) {
      below->high = next.high;
    } else {
      obstacles[end++] = next;
    }
  }
  obstacles.resize(end);
}

// Obstacles with no room beneath them become least offsets (heads), which the search handles far faster.
void turn_ground_into_heads(Instance& instance) {
  if (!instance.hollow.empty() || !instance.sibling.empty()) return;
  std::vector<Height> ground(instance.sections);
  std::size_t kept = 0;
  for (const Obstacle& obstacle : instance.obstacles) {
    const std::span<Height> under(ground.begin() + obstacle.first, ground.begin() + obstacle.last);
    if (std::ranges::all_of(under, [&](Height height) { return height == obstacle.low; })) {
      std::ranges::fill(under, obstacle.high);
    } else {
      instance.obstacles[kept++] = obstacle;
    }
  }
  instance.obstacles.resize(kept);
  std::vector<Height> heads = max_by_block(instance, ground);
  for (Index b = 0; b < instance.size(); ++b) heads[b] = std::max(heads[b], instance.head_of(b));
  instance.head = std::move(heads);
  instance.drop_idle_columns();
}

}  // namespace

Neighbourhoods::Neighbourhoods(const Instance& instance)
    : instance_(instance),
      first_block_(first_blocks(instance)),
      hulls_(item_hulls(instance)),
      cut_weights_(cut_weights(instance)),
      obstacles_(by_first_section(instance.obstacles)),
      block_index_(instance.blocks),
      obstacle_index_(obstacles_) {}

SectionRange Neighbourhoods::window_around(Index block, Index blocks, Random& random) const {
  const SectionRange hull = hulls_[block];
  const Index before = blocks / 4 + random.below(blocks / 2 + 1);
  // The thinnest cut among those from a third of `count` blocks away to one and a half times as far.
  const auto edge = [&](Section from, Index count, int direction) {
    const auto distance = [&](Section x) { return std::abs(first_block_[x] - first_block_[from]); };
    const Section end = direction < 0 ? 0 : instance_.sections;
    Section x = from;
    while (x != end && distance(x) < count / 3) x += direction;
    Section thinnest = x;
    while (x != end && distance(x) < count + count / 2) {
      x += direction;
      if (cut_weights_[x] < cut_weights_[thinnest]) thinnest = x;
    }
    return thinnest;
  };
  return {edge(hull.first, before, -1), edge(hull.last, blocks - before, 1)};
}

Subinstance Neighbourhoods::cut_out(SectionRange window, const Offsets& offsets) const {
  std::vector<Index> members;
  std::vector<Obstacle> obstacles;
  const auto add_obstacle = [&](const Obstacle& whole) {
    obstacles.push_back(
        {std::max(whole.first, window.first), std::min(whole.last, window.last), whole.low, whole.high});
  };
  block_index_.for_meeting(window, [&](Index b) {
    const SectionRange hull = hulls_[b];
    if (window.first <= hull.first && hull.last <= window.last) {
      members.push_back(b);
    } else {
      add_obstacle(instance_.rectangle_of(b, offsets[b]));
    }
  });
  obstacle_index_.for_meeting(window, [&](Index o) { add_obstacle(obstacles_[o]); });
  join_stacked(obstacles);
  Subinstance some = restrict_to(instance_, members, std::move(obstacles));
  turn_ground_into_heads(some.instance);
  return some;
}

}  // namespace snugfit
