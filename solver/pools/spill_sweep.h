// Bounds the price of a SpillModel by dynamic programming over time, in which large items go whole or not at all.
//
// An item is evicted only once a section overflows, as from a cache. A state is what is still held, and what has been
// paid. Small items are a fluid with one price per byte, of which any part may go, and the cheapest way is then
// Belady's: from the item that ends last. A state is dropped if another could become as good as it, by evicting, for
// what it has saved. If too many are left, near misses are dropped too, and the survivor is credited with the
// difference. So every shortcut only lowers the bound. With no large items this is the linear program, if all bytes
// cost alike.
#pragma once

#include "solver/pools/spill_model.h"

namespace snugfit {

struct SweepDetail {
  Height least_large = kSky;
  Height tolerance = 0;  // a section may overflow by this much, and this much fluid may end early
  int most_states = 1;
};

[[nodiscard]] SpillEstimate sweep_spills(const SpillModel& model, SweepDetail detail, Ticks effort,
                                         const Interrupt& interrupt);

}  // namespace snugfit
