#include "core/graph.h"

#include <numeric>

#include "core/check/checker_order.h"
#include "core/graph/dependencies.h"
#include "core/graph/in_place.h"

namespace snugfit {
namespace {

// Field by field, because the graph is most of the problem. The compiler warns of a field that is left out.
Problem without_lifetimes(const Problem& from) {
  return {.lower = {},
          .upper = {},
          .size = from.size,
          .names = from.names,
          .alignment = from.alignment,
          .pin = from.pin,
          .hint = from.hint,
          .hint_pool = from.hint_pool,
          .gaps = from.gaps,
          .pools = from.pools,
          .allowed_pools = from.allowed_pools,
          .aliases = from.aliases,
          .separations = from.separations,
          .exclusions = from.exclusions,
          .exclusive = from.exclusive,
          .penalties = from.penalties,
          .objective = from.objective,
          .may_share = from.may_share,
          .branches = from.branches,
          .spill_cost = from.spill_cost,
          .clocks = {},
          .graph = {}};
}

Problem with_lifetimes(const Problem& problem, std::span<const std::size_t> order, bool keep_streams) {
  if (order.empty()) return with_lifetimes(problem, listed_order(problem.graph), keep_streams);
  if (const std::optional<std::string> fault = checking::order_fault(problem, order)) throw InvalidProblem(*fault);
  Lifetimes sequence = lifetimes_in_sequence(problem, order);
  std::optional<Lifetimes> streams;
  if (streams_of(problem.graph).size() > 1) streams = lifetimes_on_streams(problem, order);

  Problem timed = without_lifetimes(problem);
  const std::vector<MayShare> in_place = applicable_in_place(problem, sequence, streams ? *streams : sequence);
  timed.may_share.insert(timed.may_share.end(), in_place.begin(), in_place.end());
  if (streams && keep_streams) {
    timed.clocks = std::move(streams->buffers);
  } else {
    timed.lower = std::move(sequence.buffers.lower);
    timed.upper = std::move(sequence.buffers.upper);
  }
  return timed;
}

Time total(std::span<const Time> clock) { return std::accumulate(clock.begin(), clock.end(), Time{0}); }

}  // namespace

Problem scheduled(const Problem& problem, std::span<const std::size_t> order) {
  return problem.has_graph() ? with_lifetimes(problem, order, true) : problem;
}

Problem on_timeline(const Problem& problem, std::span<const std::size_t> order) {
  if (problem.has_graph()) return with_lifetimes(problem, order, false);
  if (!problem.has_clocks()) return problem;
  Problem timed = without_lifetimes(problem);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    timed.lower.push_back(total(problem.clocks.lower_of(buffer)));
    timed.upper.push_back(total(problem.clocks.upper_of(buffer)));
  }
  return timed;
}

}  // namespace snugfit
