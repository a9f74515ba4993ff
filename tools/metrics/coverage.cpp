#include "tools/metrics/coverage.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/lowering/range_max.h"
#include "core/util/sort.h"

namespace snugfit {

// These two have no branches, since which nodes are covered cannot be predicted.
inline void Coverage::refresh_leaf(std::size_t index) {
  Node& node = nodes_[index];
  node.free = node.largest = node.bottom = node.top = node.length & -static_cast<Bytes>(node.covers == 0);
}

inline void Coverage::refresh_parent(std::size_t index) {
  const auto mask_if = [](bool condition) { return -static_cast<Bytes>(condition); };
  Node& node = nodes_[index];
  const Node low = nodes_[2 * index];
  const Node high = nodes_[2 * index + 1];
  const Bytes open = mask_if(node.covers == 0);
  node.free = open & (low.free + high.free);
  node.largest = open & std::max({low.largest, high.largest, low.top + high.bottom});
  node.bottom = open & (low.bottom + (high.bottom & mask_if(low.bottom == low.length)));
  node.top = open & (high.top + (low.top & mask_if(high.top == high.length)));
}

Coverage::Coverage(std::span<const ByteRange> ranges, std::size_t present, Bytes arena) {
  std::vector<std::uint64_t> ends;
  ends.reserve(2 * ranges.size() + 1);
  for (const ByteRange& range : ranges) {
    ends.push_back(range.begin);
    ends.push_back(range.end);
  }
  ends.push_back(arena);
  ranks_.resize(ends.size());
  std::vector<Bytes> lengths;
  std::uint64_t below = 0;
  for (const std::uint32_t at : sorted_order(ends)) {
    if (ends[at] != below) lengths.push_back(static_cast<Bytes>(ends[at] - std::exchange(below, ends[at])));
    ranks_[at] = static_cast<std::uint32_t>(lengths.size());
  }

  leaves_ = std::bit_ceil(lengths.size());
  nodes_.resize(2 * leaves_);
  for (std::size_t range = 0; range < present; ++range) {
    for_nodes(static_cast<Section>(leaves_), static_cast<Section>(ranks_[2 * range]),
              static_cast<Section>(ranks_[2 * range + 1]), [this](Section node) { ++nodes_[node].covers; });
  }
  for (std::size_t leaf = 0; leaf < lengths.size(); ++leaf) {
    nodes_[leaves_ + leaf].length = lengths[leaf];
    refresh_leaf(leaves_ + leaf);
  }
  for (std::size_t node = leaves_; node-- > 1;) {
    nodes_[node].length = nodes_[2 * node].length + nodes_[2 * node + 1].length;
    refresh_parent(node);
  }
}

// It climbs from both ends. Each node that the range spans is a sibling of one on those two paths, or is on one.
void Coverage::change(std::size_t range, int step) {
  std::size_t left = leaves_ + ranks_[2 * range];
  std::size_t right = leaves_ + ranks_[2 * range + 1] - 1;
  std::size_t from = left;
  std::size_t to = right + 1;
  const auto mark_level = [&](auto refresh) {
    const std::size_t odd_from = from & 1;
    const std::size_t odd_to = to & 1;
    nodes_[from].covers += step * static_cast<int>(odd_from);
    nodes_[to - 1].covers += step * static_cast<int>(odd_to);
    refresh(from);
    refresh(to - 1);
    from = (from + odd_from) / 2;
    to /= 2;
    left /= 2;
    right /= 2;
  };
  mark_level([this](std::size_t node) { refresh_leaf(node); });
  while (from < to) {
    refresh_parent(left);
    refresh_parent(right);
    mark_level([this](std::size_t node) { refresh_parent(node); });
  }
  for (; left != right; left /= 2, right /= 2) {
    refresh_parent(left);
    refresh_parent(right);
  }
  for (; left > 0; left /= 2) refresh_parent(left);
}

}  // namespace snugfit
