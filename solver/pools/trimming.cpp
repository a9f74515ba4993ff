#include "solver/pools/trimming.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "core/lowering/range_max.h"
#include "core/tuning.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

constexpr int kAnyScore = std::numeric_limits<int>::max();

// The highest level that has been set in each section.
class Levels {
 public:
  Levels(Section sections, Height least) : leaves_(sections), nodes_(2 * std::size_t{1} * sections, {least, least}) {}

  void raise(Section first, Section last, Height level) {
    for_nodes(leaves_, first, last, [&](Section node) {
      nodes_[node] = {std::max(nodes_[node].throughout, level), std::max(nodes_[node].somewhere, level)};
    });
    for (Section node = first + leaves_; node > 0; node /= 2) {
      nodes_[node].somewhere = std::max(nodes_[node].somewhere, level);
    }
  }

  // A range that meets this one either starts in it, or covers its first section.
  [[nodiscard]] Height highest(Section first, Section last) const {
    Height level = -kSky;
    for_nodes(leaves_, first, last, [&](Section node) { level = std::max(level, nodes_[node].somewhere); });
    for (Section node = first + leaves_; node > 0; node /= 2) level = std::max(level, nodes_[node].throughout);
    return level;
  }

 private:
  struct Node {
    Height throughout, somewhere;
  };
  Section leaves_;
  std::vector<Node> nodes_;
};

class Trimming {
 public:
  Trimming(const Instance& instance, std::span<const Height> plan, std::span<const Cost> prices, Height capacity)
      : instance_(instance), prices_(prices), capacity_(capacity), highest_(instance.size()) {
    trimmed_.offsets.assign(plan.begin(), plan.end());
    instance.for_items([&](Index b) {
      if (plan[b] != kNone) order_.push_back(b);
    });
    for (Index at = 0; at < std::ssize(instance.obstacles); ++at) order_.push_back(~at);
    sort_by(order_, [&](Index b) { return b < 0 ? instance.obstacles[~b].low : plan[b]; });
    const std::vector<Height> tops =
        max_by_section(instance, [&](Index b) { return plan[b] == kNone ? 0 : instance.top_of(b, plan[b]); });
    places_before_.push_back(0);
    for (Section x = 0; x < instance.sections; ++x) {
      const bool begins_place = tops[x] > capacity && (x == 0 || tops[x - 1] <= capacity);
      places_before_.push_back(places_before_.back() + (begins_place ? 1 : 0));
    }
  }

  Trimmed run(const Interrupt& interrupt) {
    // What is not critical never becomes so, and lies on no critical path.
    std::vector<Index> critical = order_;
    int threshold = -kAnyScore;
    for (int round = 0; round < tuning::kTrimRounds && !interrupt.due(); ++round) {
      const int least = settle(critical, threshold);
      if (least == kAnyScore) break;
      threshold = std::max(least, threshold) + kLogOfTwo / 4 + round * kLogOfTwo / 16;
    }
    std::erase_if(order_, [&](Index b) { return b >= 0 && trimmed_.offsets[b] == kNone; });
    settle(order_, kAnyScore);
    instance_.for_items([&](Index b) {
      if (trimmed_.offsets[b] == kNone) trimmed_.price += prices_[b] == kMustStay ? kRuinous : prices_[b];
    });
    return std::move(trimmed_);
  }

 private:
  void find_highest(const std::vector<Index>& items) {
    Levels depths(instance_.sections, -capacity_);
    for (const Index item : std::views::reverse(items)) {
      if (item < 0) {
        const Obstacle& obstacle = instance_.obstacles[~item];
        depths.raise(obstacle.first, obstacle.last, -obstacle.low);
        continue;
      }
      Height offset = kSky;
      instance_.for_item(item, [&](Index b) {
        const auto [first, last, size] = instance_.blocks[b];
        offset = std::min(offset, -depths.highest(first, last) - size);
      });
      if (offset >= 0) offset = instance_.align_up(item, offset + 1) - instance_.alignment_of(item);
      highest_[item] = offset;
      instance_.for_item(item,
                         [&](Index b) { depths.raise(instance_.blocks[b].first, instance_.blocks[b].last, -offset); });
    }
  }

  [[nodiscard]] int score_of(Index item, Height too_high) const {
    if (prices_[item] == kMustStay) return kAnyScore;
    const auto [first, last, size] = instance_.blocks[item];
    const Section places = std::max(places_before_[last] - places_before_[first], 1);
    return log_of(prices_[item] + 1) - log_of(std::min(size, too_high)) - log_of(places);
  }

  // From the bottom up, evicts each critical item whose score is at most `threshold`. Leaves only critical items and
  // obstacles in `items`, and returns their least score.
  int settle(std::vector<Index>& items, int threshold) {
    find_highest(items);
    trimmed_.ticks += 400 * std::ssize(items) + 4 * Ticks{instance_.sections};
    Levels floors(instance_.sections, 0);
    int least = kAnyScore;
    std::size_t kept = 0;
    for (const Index item : items) {
      if (item < 0) {
        const Obstacle& obstacle = instance_.obstacles[~item];
        floors.raise(obstacle.first, obstacle.last, obstacle.high);
        items[kept++] = item;
        continue;
      }
      Height offset = instance_.head_of(item);
      instance_.for_item(item, [&](Index b) {
        offset = std::max(offset, floors.highest(instance_.blocks[b].first, instance_.blocks[b].last));
      });
      offset = instance_.align_up(item, offset);
      if (offset > highest_[item]) {
        const int score = score_of(item, offset - highest_[item]);
        if (score <= threshold) {
          offset = kNone;
        } else {
          least = std::min(least, score);
          items[kept++] = item;
        }
      }
      instance_.for_item(item, [&](Index b) {
        const auto [first, last, size] = instance_.blocks[b];
        trimmed_.offsets[b] = offset;
        if (offset != kNone) floors.raise(first, last, offset + size);
      });
    }
    items.resize(kept);
    return least;
  }

  const Instance& instance_;
  std::span<const Cost> prices_;
  Height capacity_;
  std::vector<Index> order_;            // items, and the complements of obstacles' indices
  std::vector<Section> places_before_;  // by section: the runs of sections that stick out, and begin before it
  Offsets highest_;                     // by item: the highest offset that leaves room for those above
  Trimmed trimmed_;
};

}  // namespace

Trimmed trim(const Instance& instance, std::span<const Height> plan, std::span<const Cost> prices, Height capacity,
             const Interrupt& interrupt) {
  std::optional<Trimmed> best;
  Ticks ticks = 0;
  Offsets previous;
  // First goes whatever sticks out by this share of its size.
  for (const Height parts : {kSky, Height{4}, Height{0}}) {
    Offsets start(plan.begin(), plan.end());
    for (Index b = 0; b < instance.size() && parts > 0; ++b) {
      if (prices[b] == kMustStay || instance.top_of(b, plan[b]) - capacity <= instance.blocks[b].size / parts) continue;
      instance.for_item(b, [&](Index member) { start[member] = kNone; });
    }
    if (best && (start == previous || interrupt.due())) continue;
    Trimmed trimmed = Trimming(instance, start, prices, capacity).run(interrupt);
    ticks += trimmed.ticks;
    if (!best || trimmed.price < best->price) best = std::move(trimmed);
    previous = std::move(start);
  }
  best->ticks = ticks;
  return std::move(*best);
}

}  // namespace snugfit
