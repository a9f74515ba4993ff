// Chooses the items to take out of an instance so that its load fits, going by load alone and not by addresses.
//
// That is the unsplittable flow problem on a path. A greedy choice is improved by a local search that accepts a little
// loss, less as it goes. The choice proves nothing. The bound is sound because it solves a relaxation exactly: any part
// of an item may go, and the cheapest way is then Belady's, to evict from the live item that ends last.
#pragma once

#include <span>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/objective.h"

namespace snugfit {

// In place of what evicting an item costs: it has to stay.
inline constexpr Cost kMustStay = -1;

// Prices are by block, and the same for all the blocks of an item.
struct Eviction {
  std::vector<bool> evicted;  // by block
  Ticks ticks = 0;
  bool gained = false;  // on the greedy choice
};

// `room` is what each section may hold. Stops early at a price of `enough`.
[[nodiscard]] Eviction choose_evictions(const Instance& instance, std::span<const Cost> prices,
                                        std::span<const Height> room, Cost enough, Ticks effort, std::uint64_t seed,
                                        const Interrupt& interrupt);

// No choice costs less. `unit` is the bytes in a Height, since a byte evicted normally costs 1.
[[nodiscard]] Cost least_eviction_price(const Instance& instance, std::span<const Cost> prices, Height capacity,
                                        Height unit);

}  // namespace snugfit
