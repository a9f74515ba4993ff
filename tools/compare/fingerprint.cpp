#include "tools/compare/fingerprint.h"

#include <algorithm>
#include <numeric>

#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "core/util/integer_math.h"

namespace snugfit {
namespace {

template <class... Values>
std::uint64_t hash_of(Values... values) {
  std::uint64_t hash = 0;
  ((hash = mix(mix(hash, 0), static_cast<std::uint64_t>(values))), ...);
  return hash;
}

std::uint64_t hash_of_all(std::span<const std::size_t> buffers, const std::vector<std::uint64_t>& of) {
  std::uint64_t sum = 0;
  for (const std::size_t buffer : buffers) sum += of[buffer];
  return hash_of(sum);
}

// What the lifetimes of one run do not show.
std::uint64_t hash_of_other_runs(const Problem& problem, const std::vector<std::uint64_t>& of) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < problem.clocks.lower.size(); ++at) {
    const std::size_t streams = problem.clocks.streams;
    sum += hash_of(11, of[at / streams], at % streams, problem.clocks.lower[at], problem.clocks.upper[at]);
  }
  for (const Operator& op : problem.graph.operators) {
    std::uint64_t hash = hash_of(12, hash_of_all(op.reads, of), hash_of_all(op.writes, of), op.stream);
    for (const auto [buffer, other, distance] : op.in_place) hash += hash_of(of[buffer], of[other], distance);
    for (const std::size_t other : op.after) hash += hash_of(other);
    sum += hash_of(hash);
  }
  return problem.has_graph() ? sum + hash_of_all(problem.graph.outputs, of) : sum;
}

}  // namespace

// Sums make it blind to order. Constraints name their buffers by their hashes.
std::uint64_t fingerprint_of(const Problem& problem) {
  const Problem timed = on_timeline(problem, runnable_order(problem));
  std::vector<Time> times = timed.lower;
  times.insert(times.end(), timed.upper.begin(), timed.upper.end());
  for (const Gap& gap : timed.gaps) times.insert(times.end(), {gap.lower, gap.upper});
  std::ranges::sort(times);
  const auto rank = [&](Time time) { return std::ranges::lower_bound(times, time) - times.begin(); };

  std::vector<std::uint64_t> of(timed.buffers());
  for (std::size_t b = 0; b < of.size(); ++b) {
    of[b] = hash_of(rank(timed.lower[b]), rank(timed.upper[b]), timed.size[b], timed.alignment_of(b), timed.pin_of(b));
    for (const PoolIndex pool : timed.pools_of(b)) of[b] = hash_of(of[b], pool);
  }
  for (const Gap& gap : timed.gaps) {
    of[gap.buffer] = hash_of(of[gap.buffer], rank(gap.lower), rank(gap.upper), gap.low, gap.high);
  }
  std::uint64_t sum = std::accumulate(of.begin(), of.end(), std::uint64_t{0});
  for (const auto [buffer, base, displacement] : timed.aliases) sum += hash_of(1, of[buffer], of[base], displacement);
  for (const auto [first, second] : timed.separations) sum += hash_of(2, of[first] + of[second]);
  for (const auto [first, second] : timed.exclusions) sum += hash_of(3, of[first] + of[second]);
  for (const auto [first, second, cost] : timed.penalties) sum += hash_of(4, of[first] + of[second], cost);
  for (const std::size_t buffer : timed.exclusive) sum += hash_of(5, of[buffer]);
  for (PoolIndex index = 0; index < timed.pool_count(); ++index) {
    const Pool& pool = timed.pool(index);
    sum += hash_of(6, index, pool.capacity.value_or(-1), pool.base, pool.alignment);
    for (const auto [begin, end] : pool.reserved) sum += hash_of(7, index, begin, end);
  }
  for (const auto [buffer, other, distance] : timed.may_share) sum += hash_of(8, of[buffer], of[other], distance);
  for (const Branch& branch : timed.branches) {
    std::uint64_t arms = 0;
    for (const std::vector<std::size_t>& arm : branch) arms += hash_of_all(arm, of);
    sum += hash_of(9, arms);
  }
  for (std::size_t b = 0; b < timed.spill_cost.size(); ++b) sum += hash_of(10, of[b], timed.spill_cost_of(b));
  sum += hash_of_other_runs(problem, of);
  for (const Term term : timed.objective) sum = hash_of(sum, term);
  return sum;
}

}  // namespace snugfit
