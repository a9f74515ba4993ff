// Simulated annealing over orders, which moves one step at a time, with those that are tied to it.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

struct Walk {
  Order order;
  Ticks ticks = 0;
};

// The order with the lowest summit on a cooling walk from `start`. It stops at a peak of `enough`.
[[nodiscard]] Walk anneal(const LoadGraph& graph, Order start, Bytes enough, std::uint64_t seed, Ticks effort,
                          const Interrupt& interrupt);

}  // namespace snugfit::order
