#include "tools/compare/fingerprint.h"

#include <algorithm>
#include <numeric>

#include "core/util/integer_math.h"

namespace snugfit {
namespace {

template <class... Values>
std::uint64_t hash_of(Values... values) {
  std::uint64_t hash = 0;
  ((hash = mix(mix(hash, 0), static_cast<std::uint64_t>(values))), ...);
  return hash;
}

}  // namespace

// Sums make it blind to order. Constraints name their buffers by their hashes.
std::uint64_t fingerprint_of(const Problem& problem) {
  std::vector<Time> times = problem.lower;
  times.insert(times.end(), problem.upper.begin(), problem.upper.end());
  for (const Gap& gap : problem.gaps) times.insert(times.end(), {gap.lower, gap.upper});
  std::ranges::sort(times);
  const auto rank = [&](Time time) { return std::ranges::lower_bound(times, time) - times.begin(); };

  std::vector<std::uint64_t> of(problem.buffers());
  for (std::size_t b = 0; b < of.size(); ++b) {
    of[b] = hash_of(rank(problem.lower[b]), rank(problem.upper[b]), problem.size[b], problem.alignment_of(b),
                    problem.pin_of(b));
    for (const PoolIndex pool : problem.pools_of(b)) of[b] = hash_of(of[b], pool);
  }
  for (const Gap& gap : problem.gaps) {
    of[gap.buffer] = hash_of(of[gap.buffer], rank(gap.lower), rank(gap.upper), gap.low, gap.high);
  }
  std::uint64_t sum = std::accumulate(of.begin(), of.end(), std::uint64_t{0});
  for (const auto [buffer, base, displacement] : problem.aliases) sum += hash_of(1, of[buffer], of[base], displacement);
  for (const auto [first, second] : problem.separations) sum += hash_of(2, of[first] + of[second]);
  for (const auto [first, second] : problem.exclusions) sum += hash_of(3, of[first] + of[second]);
  for (const auto [first, second, cost] : problem.penalties) sum += hash_of(4, of[first] + of[second], cost);
  for (const std::size_t buffer : problem.exclusive) sum += hash_of(5, of[buffer]);
  for (PoolIndex index = 0; index < problem.pool_count(); ++index) {
    const Pool& pool = problem.pool(index);
    sum += hash_of(6, index, pool.capacity.value_or(-1), pool.base, pool.alignment);
    for (const auto [begin, end] : pool.reserved) sum += hash_of(7, index, begin, end);
  }
  for (const Term term : problem.objective) sum = hash_of(sum, term);
  return sum;
}

}  // namespace snugfit
