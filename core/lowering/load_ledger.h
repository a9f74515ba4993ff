// A segment tree over the sections: adds to a range, and finds the maximum of one, in logarithmic time.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "core/lowering/range_max.h"

namespace snugfit {

class LoadLedger {
 public:
  struct Highest {
    Height value;
    Section section;
  };

  explicit LoadLedger(std::span<const Height> values)
      : leaves_(static_cast<Section>(std::bit_ceil(values.size() + 1))), nodes_(2 * leaves_) {
    std::ranges::copy(values, nodes_.begin() + leaves_);
    for (Section node = leaves_ - 1; node > 0; --node) rebalance(node);
  }

  void add(Section first, Section last, Height amount) {
    for_nodes(leaves_, first, last, [&](Section node) { nodes_[node] += amount; });
    for (Section left = (first + leaves_) / 2, right = (last - 1 + leaves_) / 2; left > 0; left /= 2, right /= 2) {
      rebalance(left);
      if (right != left) rebalance(right);
    }
  }

  [[nodiscard]] Highest highest(Section first, Section last) const {
    Highest best{-kSky, 0};
    search(1, 0, leaves_, {first, last}, 0, best);
    while (best.section < leaves_) best.section = 2 * best.section + (nodes_[2 * best.section] == 0 ? 0 : 1);
    return {best.value, best.section - leaves_};
  }

 private:
  void rebalance(Section node) {
    const Height higher = std::max(nodes_[2 * node], nodes_[2 * node + 1]);
    nodes_[2 * node] -= higher;
    nodes_[2 * node + 1] -= higher;
    nodes_[node] += higher;
  }

  void search(Section node, Section begin, Section width, SectionRange range, Height above, Highest& best) const {
    above += nodes_[node];
    if (above <= best.value || !range.meets({begin, begin + width})) return;
    if (range.first <= begin && begin + width <= range.last) {
      best = {above, node};
      return;
    }
    search(2 * node, begin, width / 2, range, above, best);
    search(2 * node + 1, begin + width / 2, width / 2, range, above, best);
  }

  Section leaves_;
  std::vector<Height> nodes_;  // each holds its maximum, less its parent's
};

}  // namespace snugfit
