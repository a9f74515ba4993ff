// The linear program of a SpillModel, at any prices: every item may go in part.
//
// Each item covers a run of sections, so the differences of neighbouring constraints make a minimum-cost flow: evicted
// bytes flow forwards along their items, and what a section loses beyond its excess flows back. It is solved by
// shortest paths with capacity scaling (Edmonds and Karp). The bound is the dual's value at the potentials, worked out
// anew in integers, so it holds whatever they are, and wherever the search stopped.
#pragma once

#include "solver/pools/spill_model.h"

namespace snugfit {

[[nodiscard]] SpillEstimate flow_spills(const SpillModel& model, Ticks effort, const Interrupt& interrupt);

}  // namespace snugfit
