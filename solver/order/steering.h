// Moves an order under aims for several loads at once, such as those of several pools.
#pragma once

#include "core/util/integer_math.h"
#include "solver/order/annealing.h"

namespace snugfit::order {

// The graphs of all aims have the same steps and edges.
struct Aim {
  const LoadGraph* graph = nullptr;
  Bytes ceiling = 0;  // no move may leave a load above this
  Bytes top = kSky;   // loads cost more and more as they come near this, and pass it
  Bytes slack = 0;    // from how far below
};

// A slack for a top of that height. No one fraction suits all graphs.
[[nodiscard]] Bytes draw_slack(Bytes top, Random& random);

// A random walk on which the cost of all loads never rises, until they cost nothing. Orders that come near their peak
// at fewer moments are far easier to place, and leave room for the peak to fall.
[[nodiscard]] Walk flatten(std::span<const Aim> aims, const Order& start, std::uint64_t seed, Ticks effort,
                           const Interrupt& interrupt);

// Undoes the departures from the numbered order that the ceilings do not need.
[[nodiscard]] Walk towards_numbered(std::span<const Aim> aims, Order start, Ticks effort, const Interrupt& interrupt);

}  // namespace snugfit::order
