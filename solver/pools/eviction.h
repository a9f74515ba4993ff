// Chooses the items of a SpillModel to evict, going by load alone and not by addresses.
//
// It rounds what a relaxation found, and improves that by a local search that accepts a little loss, less as it goes.
// The choice proves nothing.
#pragma once

#include <span>
#include <vector>

#include "solver/pools/spill_choice.h"

namespace snugfit {

// Keeps each item that still has room: first those that the relaxation kept, and last those that it evicted. Where the
// next pool would overflow, some are kept before all these.
[[nodiscard]] Eviction round_evictions(const SpillModel& model, std::span<const SpillEstimate::Fate> fates);

// Stops early at a price of `enough`.
[[nodiscard]] Eviction improve_evictions(const SpillModel& model, const Eviction& start, Cost enough, Ticks effort,
                                         std::uint64_t seed, const Interrupt& interrupt);

}  // namespace snugfit
