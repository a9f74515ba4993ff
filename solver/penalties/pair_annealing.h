// Reduces the cost of a pair graph by simulated annealing.
//
// A step takes one node, sweeps its links to price every offset, and moves it to the cheapest after noise. Hard links
// may be broken on the way, at a price that grows with the depth of the overlap and with how long the link has been
// broken. That lets nodes pass through one another, which a nearly full pool otherwise forbids.
// The growing prices are those of the breakout method (Morris). A state becomes the incumbent only if it breaks no hard
// link.
#pragma once

#include <functional>

#include "core/effort.h"
#include "core/lowering/pair_graph.h"

namespace snugfit {

struct AnnealingRun {
  Ticks length = 0;
  std::uint64_t seed = 0;
  Cost enough = 0;          // ends the run
  bool may_overlap = true;  // without it, the incumbent must have a plan
  int heat = 16;            // at the start, in sixteenths of the usual
  std::function<void(Cost best)> on_stage{};
};

// Starts from the incumbent's offsets, which need not be a plan, and improves the incumbent. Returns the effort.
Ticks anneal(const PairGraph& graph, PairIncumbent& incumbent, const AnnealingRun& run, const Interrupt& interrupt);

}  // namespace snugfit
