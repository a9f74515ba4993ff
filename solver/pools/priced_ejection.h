// Improves a filling of one pool, at its real addresses.
//
// A move puts an evicted group where it ejects the least price. Those that it ejects do the same, the dearest first, in
// a chain. The move stands if it loses little, and less as the search goes on. Most moves start from a group for which
// the load has room. A group is only ever placed where it collides with nothing, so every filling is valid.
#pragma once

#include <span>
#include <vector>

#include "solver/constraints/conflicts.h"
#include "solver/pools/spill_choice.h"

namespace snugfit {

struct Filling {
  std::vector<Bytes> offsets;  // by leader; kWaiting for what is evicted
  Wide cost = 0;               // the prices, and kRuinous for each group that had to stay, or unit of overflow
  Ticks ticks = 0;
};

struct FillingJob {
  const Conflicts& conflicts;
  const SpillModel& model;
  std::span<const Cost> prices;  // by buffer
  Bytes capacity = 0;
  Cost enough = 0;
};

// `offsets` are by leader, and collide nowhere. What ends past the capacity is evicted first.
[[nodiscard]] Filling eject_by_price(const FillingJob& job, std::vector<Bytes> offsets, Ticks effort,
                                     std::uint64_t seed, const Interrupt& interrupt);

}  // namespace snugfit
