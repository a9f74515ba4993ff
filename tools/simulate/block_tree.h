// A heap's blocks in order of address, each with the hole below it, as a treap. A block's address is the sum of what
// lies below it, so closing a hole slides everything above it in O(log n).
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit {

class BlockTree {
 public:
  using Id = std::uint32_t;
  static constexpr Id kNoBlock = 0;
  static constexpr Id kEnd = 1;  // an empty block above all others

  [[nodiscard]] Bytes hole_below(Id block) const { return nodes_[block].hole; }
  [[nodiscard]] Bytes widest_hole() const { return nodes_[root_].widest; }
  [[nodiscard]] Bytes end() const { return nodes_[root_].span; }

  [[nodiscard]] Bytes hole_start(Id block) const {
    Bytes start = nodes_[nodes_[block].child[0]].span;
    for (Id parent = nodes_[block].parent; parent != kNoBlock; block = parent, parent = nodes_[block].parent) {
      if (nodes_[parent].child[1] == block) start += nodes_[parent].span - nodes_[block].span;
    }
    return start;
  }

  // The lowest block with a hole of at least this positive size below it, or kNoBlock.
  [[nodiscard]] Id first_hole(Bytes least) const {
    if (widest_hole() < least) return kNoBlock;
    for (Id block = root_;;) {
      const Node& node = nodes_[block];
      const bool lower = nodes_[node.child[0]].widest >= least;
      if (!lower && node.hole >= least) return block;
      block = node.child[lower ? 0 : 1];
    }
  }

  [[nodiscard]] Id above(Id block) const {
    if (nodes_[block].child[1] != kNoBlock) return outermost(nodes_[block].child[1], 0);
    while (side_of(block) == 1) block = nodes_[block].parent;
    return nodes_[block].parent;
  }

  void set_hole(Id block, Bytes hole) {
    nodes_[block].hole = hole;
    refresh_upwards(block);
  }

  // Puts a new block in the hole below `upper`, `skip` bytes from its start.
  Id insert(Id upper, Bytes skip, Bytes size) {
    if (spare_.empty()) {
      spare_.push_back(static_cast<Id>(nodes_.size()));
      nodes_.emplace_back();
    }
    const Id block = spare_.back();
    spare_.pop_back();
    nodes_[block] = {.size = size, .hole = skip};
    nodes_[upper].hole -= skip + size;
    const Id lower = nodes_[upper].child[0];
    attach(block, lower == kNoBlock ? upper : outermost(lower, 1), lower == kNoBlock ? 0 : 1);
    refresh_upwards(block);
    while (block != root_ && priority(block) > priority(nodes_[block].parent)) rotate_up(block);
    return block;
  }

  // Its bytes and its hole join the hole of `upper`, the block above it.
  void erase(Id block, Id upper) {
    Node& node = nodes_[block];
    nodes_[upper].hole += node.hole + node.size;
    while (node.child[0] != kNoBlock && node.child[1] != kNoBlock) {
      rotate_up(node.child[priority(node.child[0]) > priority(node.child[1]) ? 0 : 1]);
    }
    attach(node.child[node.child[0] == kNoBlock ? 1 : 0], node.parent, side_of(block));
    spare_.push_back(block);
    // One of the two lies under the other.
    refresh_upwards(node.child[1] == kNoBlock ? node.parent : upper);
  }

 private:
  struct Node {
    Bytes size = 0, hole = 0;
    Bytes span = 0, widest = 0;  // of the subtree: all its bytes, and its widest hole
    Id child[2] = {kNoBlock, kNoBlock};
    Id parent = kNoBlock;
  };

  static std::uint64_t priority(Id block) { return mix(0, block); }
  [[nodiscard]] int side_of(Id block) const { return nodes_[nodes_[block].parent].child[1] == block ? 1 : 0; }

  [[nodiscard]] Id outermost(Id block, int side) const {
    while (nodes_[block].child[side] != kNoBlock) block = nodes_[block].child[side];
    return block;
  }

  void attach(Id subtree, Id under, int side) {
    (under == kNoBlock ? root_ : nodes_[under].child[side]) = subtree;
    if (subtree != kNoBlock) nodes_[subtree].parent = under;
  }

  void refresh(Id block) {
    Node& node = nodes_[block];
    const Node& lower = nodes_[node.child[0]];
    const Node& upper = nodes_[node.child[1]];
    node.span = lower.span + node.hole + node.size + upper.span;
    node.widest = std::max({lower.widest, node.hole, upper.widest});
  }

  void refresh_upwards(Id block) {
    for (; block != kNoBlock; block = nodes_[block].parent) refresh(block);
  }

  void rotate_up(Id block) {
    const Id parent = nodes_[block].parent;
    const int side = side_of(block);
    attach(block, nodes_[parent].parent, side_of(parent));
    attach(nodes_[block].child[1 - side], parent, side);
    attach(parent, block, 1 - side);
    refresh(parent);
    refresh(block);
  }

  std::vector<Node> nodes_{2};
  std::vector<Id> spare_;
  Id root_ = kEnd;
};

}  // namespace snugfit
