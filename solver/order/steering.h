// Moves an order under aims for several loads at once, such as those of several pools.
#pragma once

#include "solver/order/annealing.h"

namespace snugfit::order {

// The graphs of all aims have the same steps and edges.
struct Aim {
  const LoadGraph* graph = nullptr;
  Bytes level = 0;    // loads above this are in excess
  Bytes ceiling = 0;  // no move may leave a load above this
};

// A random walk on which the sum of all excess never rises, until none is left. It gives orders that are tight at fewer
// moments, and so are easier to place.
[[nodiscard]] Walk flatten(std::span<const Aim> aims, const Order& start, std::uint64_t seed, Ticks effort,
                           const Interrupt& interrupt);

// Undoes the departures from the numbered order that the ceilings do not need.
[[nodiscard]] Walk towards_numbered(std::span<const Aim> aims, Order start, Ticks effort, const Interrupt& interrupt);

}  // namespace snugfit::order
