#include "solver/pools/assignment.h"

#include <algorithm>

#include "core/subproblem.h"
#include "solver/pools/assigned_solver.h"
#include "solver/pools/eviction.h"
#include "solver/pools/pool_filler.h"

namespace snugfit {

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
    const std::span<const PoolChoice> rest = std::span(groups()[g].choices).subspan(ranks[g]);
    if (rest.size() == 1 || !is_evictable(g)) continue;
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

// Each undecided group either stays in its first choice, or pays at least the step to its second.
Cost Assignments::least_spill(const Ranks& ranks) const {
  Ranks first = ranks;
  std::ranges::replace(first, kUndecided, 0);
  Cost spill = spill_of(first);
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    const std::optional<Bytes> capacity = problem.capacity_of(pool, limit);
    if (!capacity) continue;
    PoolContents contents = contents_of(pool, first, [&](std::size_t g) { return ranks[g] == kUndecided; });
    if (!contents.any_evictable) continue;
    const Problem part = pool_problem(problem, contents.buffers, pool);
    spill += PoolFiller(part, std::move(contents.prices), *capacity).least_price();
  }
  return spill;
}

std::optional<Scores> Assignments::bounds_of(const Ranks& ranks, const Result& root) const {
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
  if (std::ranges::count(objective.terms, Term::kSpill) > 0) bounds[Term::kSpill] = least_spill(ranks);
  Scores scores;
  for (const Term term : objective.terms) scores.push_back(bounds[term]);
  return scores;
}

}  // namespace snugfit
