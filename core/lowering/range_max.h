// Maxima over ranges of sections, on an implicit segment tree.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// Calls `visit` on the fewest nodes that make up [first, last), in a tree whose leaves start at node `leaves`.
template <class Visit>
void for_nodes(Section leaves, Section first, Section last, Visit visit) {
  for (first += leaves, last += leaves; first < last; first >>= 1, last >>= 1) {
    if ((first & 1) != 0) visit(first++);
    if ((last & 1) != 0) visit(--last);
  }
}

// For each block, the largest of `values` over its sections.
[[nodiscard]] inline std::vector<Height> max_by_block(const Instance& instance, std::span<const Height> values) {
  const Section leaves = instance.sections;
  std::vector<Height> tree(2 * values.size());
  std::ranges::copy(values, tree.begin() + leaves);
  for (std::size_t node = values.size(); node-- > 1;) tree[node] = std::max(tree[2 * node], tree[2 * node + 1]);
  std::vector<Height> maxima(instance.size(), -kSky);
  for (Index b = 0; b < instance.size(); ++b) {
    for_nodes(leaves, instance.blocks[b].first, instance.blocks[b].last,
              [&](Section node) { maxima[b] = std::max(maxima[b], tree[node]); });
  }
  return maxima;
}

// For each section, the largest `value(block)` over the blocks that cover it, or -kSky if none does.
template <class Value>
[[nodiscard]] std::vector<Height> max_by_section(const Instance& instance, Value value) {
  const Section leaves = instance.sections;
  std::vector<Height> tree(2 * static_cast<std::size_t>(leaves), -kSky);
  for (Index b = 0; b < instance.size(); ++b) {
    const Height own = value(b);
    for_nodes(leaves, instance.blocks[b].first, instance.blocks[b].last,
              [&](Section node) { tree[node] = std::max(tree[node], own); });
  }
  for (std::size_t node = 2; node < tree.size(); ++node) tree[node] = std::max(tree[node], tree[node / 2]);
  tree.erase(tree.begin(), tree.begin() + leaves);
  return tree;
}

}  // namespace snugfit
