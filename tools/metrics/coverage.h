// Which addresses are covered by a changing subset of some ranges, which may overlap. It is a segment tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/problem.h"

namespace snugfit {

class Coverage {
 public:
  // The ranges lie within [0, arena), none is empty, and the first `present` are there from the start.
  Coverage(std::span<const ByteRange> ranges, std::size_t present, Bytes arena);

  // Adds (+1) or removes (-1) a range, given by its index.
  void change(std::size_t range, int step);

  [[nodiscard]] Bytes free() const { return nodes_[1].free; }
  [[nodiscard]] Bytes largest_free() const { return nodes_[1].largest; }
  [[nodiscard]] Bytes free_at_top() const { return nodes_[1].top; }

 private:
  struct Node {
    Bytes length = 0;
    Bytes free = 0, largest = 0, bottom = 0, top = 0;  // the last two: the free runs at its ends
    int covers = 0;                                    // ranges that span this node and not its parent
  };

  void refresh_leaf(std::size_t index);
  void refresh_parent(std::size_t index);

  std::vector<std::uint32_t> ranks_;  // of each range's two ends, among all the addresses at which ranges end
  std::size_t leaves_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace snugfit
