#include "solver/pools/stacked_pools.h"

#include <algorithm>
#include <numeric>

#include "core/checker.h"
#include "core/util/integer_math.h"
#include "core/util/sort.h"
#include "solver/pools/assigned_solver.h"

namespace snugfit {
namespace {

constexpr Bytes kLongestStep = Bytes{1} << 30;
constexpr Bytes kLargestPool = kMaxTotalBytes / 4 / static_cast<Bytes>(kMaxPools);

// A shift by this keeps every alignment. 0 if it is too long.
Bytes common_step(const Problem& problem) {
  Bytes step = 1;
  const auto include = [&](Bytes alignment) {
    step = step <= kLongestStep && alignment <= kLongestStep ? std::lcm(step, alignment) : 0;
  };
  std::ranges::for_each(problem.alignment, include);
  std::ranges::for_each(problem.pools, include, &Pool::alignment);
  return step <= kLongestStep ? step : 0;
}

std::vector<PoolIndex> from_the_bottom(const Assignments& assignments) {
  std::vector<std::int64_t> steps(assignments.problem.pool_count());
  for (const FlexibleGroup& group : assignments.groups()) {
    for (int rank = 0; rank < std::ssize(group.choices); ++rank) steps[group.choices[rank].pool] += rank;
  }
  std::vector<PoolIndex> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  sort_by(order, [&](PoolIndex pool) { return -steps[pool]; });
  return order;
}

}  // namespace

std::optional<StackedPlan> stack_pools(const Assignments& assignments, Budget budget) {
  const Problem& problem = assignments.problem;
  const Bytes step = common_step(problem);
  const std::vector<PoolIndex> order = from_the_bottom(assignments);
  std::vector<Bytes> starts(order.size());
  Pool stack{.capacity = 0};
  for (const PoolIndex index : order) {
    const Pool& pool = problem.pools[index];
    const Bytes capacity = problem.capacity_of(index, assignments.limit).value_or(kSky);
    if (step == 0 || capacity > kLargestPool) return std::nullopt;
    const Bytes end = *stack.capacity;
    const Bytes start = starts[index] = round_up(index == order[0] ? 0 : end + 1, step, pool.base % step);
    if (start > end) stack.reserved.push_back({end, start});
    for (const ByteRange range : pool.reserved) stack.reserved.push_back({start + range.begin, start + range.end});
    stack.capacity = start + capacity;
    stack.alignment = std::lcm(stack.alignment, pool.alignment);
  }

  Problem stacked = problem;
  stacked.pools = {std::move(stack)};
  stacked.allowed_pools = {};
  stacked.hint = {};
  stacked.hint_pool = {};
  stacked.penalties = {};
  for (std::size_t buffer = 0; buffer < stacked.pin.size(); ++buffer) {
    if (stacked.pin[buffer] != kNoOffset) stacked.pin[buffer] += starts[assignments.choices.first[buffer]];
  }
  budget.spend_on_lowering(stacked);
  Result result = AssignedSolver(stacked, {}, std::nullopt).solve({{Term::kOverflow}}, budget);
  if (!result.has_plan()) return std::nullopt;

  std::vector<PoolIndex> pools;
  for (Bytes& offset : result.offsets) {
    const auto above = std::ranges::upper_bound(order.begin() + 1, order.end(), offset, {},
                                                [&](PoolIndex pool) { return starts[pool]; });
    offset = std::max<Bytes>(offset - starts[pools.emplace_back(*std::prev(above))], 0);
  }
  StackedPlan plan;
  for (const FlexibleGroup& group : assignments.groups()) {
    plan.ranks.push_back(group.rank_of(pools[group.members[0]]).value_or(0));
  }
  if (!check(problem, result.offsets, assignments.limit, assignments.pools_of(plan.ranks)).fault) {
    plan.offsets = std::move(result.offsets);
  }
  return plan;
}

}  // namespace snugfit
