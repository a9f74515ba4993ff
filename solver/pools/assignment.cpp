#include "solver/pools/assignment.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/subproblem.h"
#include "solver/pools/assigned_solver.h"
#include "solver/pools/spill_chooser.h"

namespace snugfit {
namespace {

constexpr std::size_t kMostStepsBounded = 8;

}  // namespace

Scores scores_of(const Result& result, Cost TermResult::*field) {
  Scores scores;
  for (const TermResult& term : result.objective) scores.push_back(term.*field);
  return scores;
}

Scores each_raised(Scores bounds, const Scores& others) {
  for (std::size_t term = 0; term < others.size(); ++term) bounds[term] = std::max(bounds[term], others[term]);
  return bounds;
}

std::vector<PoolIndex> Assignments::pools_of(const Ranks& ranks) const {
  std::vector<PoolIndex> pools = choices.first;
  for (std::size_t g = 0; g < groups().size(); ++g) {
    for (const std::size_t member : groups()[g].members) {
      pools[member] = ranks[g] == kUndecided ? AssignedSolver::kNoPool : groups()[g].choices[ranks[g]].pool;
    }
  }
  return pools;
}

Cost Assignments::spill_of(const Ranks& ranks) const {
  Cost spill = choices.least_spill;
  for (std::size_t g = 0; g < groups().size(); ++g) {
    spill += groups()[g].choices[std::max(ranks[g], 0)].spill - groups()[g].choices[0].spill;
  }
  return spill;
}

PoolContents Assignments::contents_of(PoolIndex pool, const Ranks& ranks,
                                      const std::function<bool(std::size_t)>& is_evictable) const {
  std::vector<Cost> prices(problem.buffers(), kMustStay);
  for (std::size_t g = 0; g < groups().size(); ++g) {
    const std::span<const PoolChoice> rest = groups()[g].choices.subspan(ranks[g]);
    if (rest.size() == 1 || (is_evictable && !is_evictable(g))) continue;
    for (const std::size_t member : groups()[g].members) prices[member] = rest[1].spill - rest[0].spill;
  }
  PoolContents contents;
  const std::vector<PoolIndex> pools = pools_of(ranks);
  for (std::size_t buffer = 0; buffer < pools.size(); ++buffer) {
    if (pools[buffer] != pool) continue;
    contents.buffers.push_back(buffer);
    contents.prices.push_back(prices[buffer]);
    contents.any_evictable = contents.any_evictable || prices[buffer] != kMustStay;
  }
  return contents;
}

Result Assignments::pool_bounds(const Ranks& ranks) const {
  return AssignedSolver(problem, pools_of(ranks), limit).bounds();
}

std::vector<Cost> Assignments::least_evictions(const Ranks& ranks) const {
  Ranks first = ranks;
  std::ranges::replace(first, kUndecided, 0);
  std::vector<Cost> least(problem.pool_count());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    const std::optional<Bytes> capacity = problem.capacity_of(pool, limit);
    if (!capacity) continue;
    const PoolContents contents = contents_of(pool, first, [&](std::size_t g) { return ranks[g] == kUndecided; });
    if (!contents.any_evictable) continue;
    least[pool] =
        quick_spill_bound(spill_model(pool_problem(problem, contents.buffers, pool), contents.prices, *capacity));
  }
  return least;
}

// The groups whose first choices are the same few pools must pay the next step for what those cannot hold together.
Cost Assignments::least_later_steps() const {
  std::map<std::vector<PoolIndex>, std::vector<FlexibleGroup>> by_first_pools;
  for (const FlexibleGroup& group : groups()) {
    std::vector<PoolIndex> pools;
    for (std::size_t steps = 0; group.choices.size() > 2 && steps + 1 < group.choices.size(); ++steps) {
      if (steps == kMostStepsBounded || !problem.capacity_of(group.choices[steps].pool, limit)) break;
      pools.insert(std::ranges::upper_bound(pools, group.choices[steps].pool), group.choices[steps].pool);
      if (steps > 0) by_first_pools[pools].push_back(group);
    }
  }
  Cost least = 0;
  for (const auto& [pools, sharing] : by_first_pools | std::views::take(kMostStepsBounded)) {
    std::vector<std::pair<std::size_t, Cost>> priced;
    for (const FlexibleGroup& group : sharing) {
      const Cost step = group.choices[pools.size()].spill - group.choices[pools.size() - 1].spill;
      for (const std::size_t member : group.members) priced.emplace_back(member, step);
    }
    std::ranges::sort(priced);
    PoolContents contents;
    for (const auto& [buffer, price] : priced) {
      contents.buffers.push_back(buffer);
      contents.prices.push_back(price);
    }
    Problem joined = pool_problem(problem, contents.buffers, 0);
    joined.pools = {{}};
    joined.alignment.clear();
    Bytes capacity = 0;
    for (const PoolIndex pool : pools) {
      capacity += std::clamp<Bytes>(*problem.capacity_of(pool, limit), 0, kMaxTotalBytes - capacity);
    }
    least += quick_spill_bound(spill_model(joined, contents.prices, capacity));
  }
  return least;
}

std::optional<TermValues> Assignments::bounds_of(const Ranks& ranks, const Result& root) const {
  const Result decided = pool_bounds(ranks);
  TermValues bounds;
  bounds[Term::kTotalPeak] = std::max(decided.lower_bound, root.lower_bound);
  bounds[Term::kMaxPeak] = (root.lower_bound + problem.pool_count() - 1) / problem.pool_count();
  Bytes missing = root.load;  // what the capacities together cannot hold
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    bounds[Term::kMaxPeak] = std::max(bounds[Term::kMaxPeak], decided.by_pool[pool].lower_bound);
    missing -= std::clamp<Bytes>(problem.capacity_of(pool, limit).value_or(missing), 0, missing);
  }
  if (decided.status == Status::kInfeasible || missing > 0) return std::nullopt;
  return bounds;
}

}  // namespace snugfit
