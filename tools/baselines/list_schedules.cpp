#include "tools/baselines/list_schedules.h"

#include <array>

#include "core/graph/dependencies.h"
#include "solver/order/list_schedules.h"
#include "solver/order/load_model.h"
#include "tools/baselines/baselines.h"

namespace snugfit {
namespace {

constexpr std::array kListSchedules{
    ListSchedule{"least-memory-first", "For graphs: the ready operator that adds least", order::least_memory_first},
    ListSchedule{"depth-first", "For graphs: each operator only when it is needed", order::depth_first},
    ListSchedule{"breadth-first", "For graphs: the operator that has been ready longest", order::breadth_first},
};

}  // namespace

std::span<const ListSchedule> list_schedules() { return kListSchedules; }

const ListSchedule* list_schedule_named(std::string_view name) {
  const auto* found = std::ranges::find(kListSchedules, name, &ListSchedule::name);
  return found == kListSchedules.end() ? nullptr : found;
}

std::vector<std::size_t> order_by(const ListSchedule& schedule, const Problem& problem) {
  if (!problem.has_graph()) throw Unsupported("needs a graph of operators");
  if (!problem.gaps.empty()) throw Unsupported("does not handle gaps");
  const std::vector<std::size_t> given = runnable_order(problem);
  std::vector<std::size_t> operators;
  for (const Index step :
       schedule.rule(order::load_model(problem, given, problem.size, order::Counting::kInFull).graph)) {
    operators.push_back(given[step]);
  }
  return operators;
}

}  // namespace snugfit
