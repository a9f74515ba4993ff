// Orders that are built in one pass, by a rule for which ready step goes next.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

// The step that adds least to the live bytes.
[[nodiscard]] Order least_memory_first(const LoadGraph& graph);
// The step that has been ready longest.
[[nodiscard]] Order breadth_first(const LoadGraph& graph);
// Each step only when a later one needs it, from the last steps backwards.
[[nodiscard]] Order depth_first(const LoadGraph& graph);

}  // namespace snugfit::order
