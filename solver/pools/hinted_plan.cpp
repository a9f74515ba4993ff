#include "solver/pools/hinted_plan.h"

#include <algorithm>
#include <utility>

#include "core/checker.h"

namespace snugfit {

bool hints_are_within_limit(const Problem& problem) {
  if (problem.hint.empty() || problem.pool_count() == 1) return true;
  std::vector<Bytes> highest(problem.pool_count());
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    for (const PoolIndex pool : problem.pools_of(buffer)) highest[pool] = std::max(highest[pool], problem.hint[buffer]);
  }
  Bytes room = kMaxTotalBytes;
  return std::ranges::all_of(highest, [&](Bytes hint) { return (room -= hint) >= 0; });
}

std::vector<int> hinted_ranks(const Problem& problem, const PoolChoices& choices) {
  std::vector<int> ranks(choices.flexible.size());
  for (std::size_t g = 0; g < ranks.size() && !problem.hint_pool.empty(); ++g) {
    const FlexibleGroup& group = choices.flexible[g];
    for (const std::size_t member : group.members)
      ranks[g] = group.rank_of(problem.hint_pool[member]).value_or(ranks[g]);
  }
  return ranks;
}

std::optional<HintedPlan> hinted_plan(const Problem& problem, std::span<const PoolIndex> pools,
                                      std::optional<Bytes> limit) {
  if (problem.hint.empty()) return std::nullopt;
  std::vector<Bytes> offsets = problem.hint;
  for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) {
    if (problem.pin_of(buffer) != kNoOffset) offsets[buffer] = problem.pin[buffer];
    if (offsets[buffer] == kNoOffset) return std::nullopt;
  }
  const CheckResult checked = check(problem, offsets, limit, pools);
  if (checked.fault && !checked.only_overflows) return std::nullopt;
  return HintedPlan{std::move(offsets), !checked.fault};
}

}  // namespace snugfit
