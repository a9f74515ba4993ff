// Drops edges that other paths imply, and readers that can never be a hold's last. No order's loads change.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

// In linear time, so it finds most of them and not all.
void prune(LoadGraph& graph);

}  // namespace snugfit::order
