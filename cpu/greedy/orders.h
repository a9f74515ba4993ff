// The orders in which constructors consider blocks. No one order is best on all graphs.
#pragma once

#include "cpu/greedy/construction.h"

namespace snugfit {

enum class Ranking {
  kArea,
  kStart,
  kWidth,
  kSize,
  kSizeThenStart,  // in order of start, blocks of one size need no more than their load
  kLoadThenWidth,  // the load is that of the fullest section that the block covers
  kLoadThenSize,
  kHint,  // the lowest hint first, and blocks with no hint last
};

[[nodiscard]] Order rank_blocks(const Instance& instance, Ranking ranking);

}  // namespace snugfit
