// Goes through every order of a small graph. It is the only proof where the peak is not the load.
#pragma once

#include <functional>

#include "solver/budget.h"
#include "solver/order/load_graph.h"

namespace snugfit::order {

// Calls `visit` with each order whose loads are all within `limit()`, which may fall. Returns whether it came to the
// end before the budget did, and before `visit` returned false.
bool for_each_order(const LoadGraph& graph, const std::function<Bytes()>& limit, Budget& budget,
                    const std::function<bool(const Order&)>& visit);

// Which buffers are live together, and which may share. Orders of one graph that agree on it have the same plans.
[[nodiscard]] std::vector<std::int64_t> conflicts_of(const Problem& scheduled);

}  // namespace snugfit::order
