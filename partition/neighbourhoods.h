// Windows of time cut out of a plan: the items inside are freed, and those that cross an edge become obstacles.
//
// These are the neighbourhoods of solver/lns/window_search.h. Nothing outside a window moves, so any plan for it is
// valid in the whole, but its lower bound says nothing of the whole.
#pragma once

#include <vector>

#include "core/lowering/instance.h"
#include "core/util/integer_math.h"
#include "partition/extract.h"
#include "partition/span_index.h"

namespace snugfit {

class Neighbourhoods {
 public:
  explicit Neighbourhoods(const Instance& instance);

  // A window that holds the block's item and about `blocks` blocks more, with its edges at the thinnest cuts near.
  [[nodiscard]] SectionRange window_around(Index block, Index blocks, Random& random) const;
  [[nodiscard]] Index blocks_starting_in(SectionRange window) const {
    return first_block_[window.last] - first_block_[window.first];
  }

  // Any plan of the result can replace the window's part of `offsets`, whatever happens in windows that do not meet it.
  [[nodiscard]] Subinstance cut_out(SectionRange window, const Offsets& offsets) const;

 private:
  const Instance& instance_;
  std::vector<Index> first_block_;
  std::vector<SectionRange> hulls_;
  std::vector<Height> cut_weights_;
  std::vector<Obstacle> obstacles_;  // by first section
  SpanIndex<Block> block_index_;
  SpanIndex<Obstacle> obstacle_index_;
};

}  // namespace snugfit
