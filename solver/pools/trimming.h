// Brings a plan under a capacity by evicting cheap items and letting all that lay on them settle.
//
// It keeps only the plan's order from bottom to top. An item is critical if it cannot lie as low as those above it
// need. Critical items go in rounds, those with the lowest price for their relief first, until none is left. So a plan
// that sticks out by a sliver loses a thin item from deep down, and not the large one on top. What sticks
// out far is often better evicted itself, so that is tried too.
#pragma once

#include <span>

#include "solver/pools/spill_choice.h"

namespace snugfit {

struct Trimmed {
  Offsets offsets;  // kNone for what is evicted; valid whatever the plan was
  Wide price = 0;
  Ticks ticks = 0;
};

// `prices` are by block. What must stay goes only if nothing else helps.
[[nodiscard]] Trimmed trim(const Instance& instance, std::span<const Height> plan, std::span<const Cost> prices,
                           Height capacity, const Interrupt& interrupt);

}  // namespace snugfit
