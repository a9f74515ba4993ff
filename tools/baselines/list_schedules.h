// The usual quick ways of ordering a graph's operators, to compare reordering with.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/problem.h"
#include "solver/order/load_graph.h"

namespace snugfit {

struct ListSchedule {
  std::string_view name;
  std::string_view summary;
  order::Order (*rule)(const order::LoadGraph&);
};

[[nodiscard]] std::span<const ListSchedule> list_schedules();
// Null if there is none.
[[nodiscard]] const ListSchedule* list_schedule_named(std::string_view name);

// The problem must have passed validate(). Throws Unsupported unless it is a graph that may be reordered.
[[nodiscard]] std::vector<std::size_t> order_by(const ListSchedule& schedule, const Problem& problem);

}  // namespace snugfit
