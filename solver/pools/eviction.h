// Chooses the items to take out of an instance so that its load fits, going by load alone and not by addresses.
#pragma once

#include <span>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/objective.h"

namespace snugfit {

// In place of what evicting an item costs: it has to stay.
inline constexpr Cost kMustStay = -1;

// `prices` has an entry a block, the same for all the blocks of an item. So has the result.
struct Eviction {
  std::vector<bool> evicted;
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
