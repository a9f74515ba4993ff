#include "core/check/checker_order.h"

#include <algorithm>

#include "core/graph/dependencies.h"

namespace snugfit::checking {
namespace {

using std::to_string;

std::optional<std::string> permutation_fault(const Graph& graph, std::span<const std::size_t> order) {
  std::vector<bool> seen(graph.operators.size());
  for (const std::size_t index : order) {
    if (index >= seen.size()) return "the order names operator " + to_string(index) + ", which does not exist";
    if (seen[index]) return "the order has operator " + quoted_operator(graph, index) + " twice";
    seen[index] = true;
  }
  if (order.size() == seen.size()) return std::nullopt;
  return "the order lacks operator " +
         quoted_operator(graph, std::find(seen.begin(), seen.end(), false) - seen.begin());
}

}  // namespace

std::optional<std::string> order_fault(const Problem& problem, std::span<const std::size_t> order) {
  const Graph& graph = problem.graph;
  if (order.empty()) return order_fault(problem, listed_order(graph));
  if (std::optional<std::string> fault = permutation_fault(graph, order)) return fault;
  const std::vector<std::size_t> writers = writers_of(problem);
  std::vector<bool> has_run(order.size());
  for (const std::size_t index : order) {
    const auto too_early = [&](std::size_t other) {
      return "operator " + quoted_operator(graph, index) + " comes before " + quoted_operator(graph, other);
    };
    for (const std::size_t buffer : graph.operators[index].reads) {
      if (writers[buffer] == kNoOperator || has_run[writers[buffer]]) continue;
      return too_early(writers[buffer]) + ", which writes its input " + problem.quoted_name_of(buffer);
    }
    for (const std::size_t other : graph.operators[index].after) {
      if (!has_run[other]) return too_early(other) + ", but must run after it";
    }
    has_run[index] = true;
  }
  if (!problem.gaps.empty() && !std::ranges::is_sorted(order)) {
    return "the order is not the listed one, in which the gaps of " + problem.quoted_name_of(problem.gaps[0].buffer) +
           " are counted";
  }
  return std::nullopt;
}

}  // namespace snugfit::checking
