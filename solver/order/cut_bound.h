// The least load that one step has in any order: a minimum cut between what must run before it and what must run after.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

struct Cut {
  Bytes load = 0;  // proved, also if the effort ran out
  Order order;     // the numbered order with the steps moved to their sides of the cut; empty if the effort ran out
  Ticks ticks = 0;
};

[[nodiscard]] Cut cut_through(const LoadGraph& graph, Index step, Ticks effort, const Interrupt& interrupt);

}  // namespace snugfit::order
