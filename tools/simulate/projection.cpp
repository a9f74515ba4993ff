#include "tools/simulate/projection.h"

#include <algorithm>
#include <utility>

#include "core/alignment.h"
#include "core/lowering/alias_groups.h"
#include "tools/metrics/layout.h"

namespace snugfit {

std::vector<Problem> project(const Problem& problem, std::span<const PoolIndex> pools) {
  const AliasGroups groups(problem);
  std::vector<Bytes> shifts(problem.buffers());
  for (std::size_t buffer = 0; buffer < shifts.size(); ++buffer) shifts[buffer] = groups.shift_of(buffer);
  std::vector<Layout> layouts = layouts_of(problem, shifts, pools);

  std::vector<Problem> projections(layouts.size());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    std::vector<Holding>& holdings = layouts[pool].holdings;
    const auto place_of = [&](const Holding& h) { return std::pair(groups.leader_of(h.buffer), h.lower); };
    if (!problem.aliases.empty()) std::ranges::stable_sort(holdings, {}, place_of);
    Problem& plain = projections[pool];
    for (std::size_t at = 0; at < holdings.size();) {
      Holding whole = holdings[at];
      const Index leader = groups.leader_of(whole.buffer);
      Bytes alignment = problem.pool(pool).alignment;
      for (; at < holdings.size() && place_of(holdings[at]) <= std::pair(leader, whole.upper); ++at) {
        whole.upper = std::max(whole.upper, holdings[at].upper);
        whole.low = std::min(whole.low, holdings[at].low);
        whole.high = std::max(whole.high, holdings[at].high);
        alignment = common_alignment(alignment, problem.alignment_of(holdings[at].buffer));
      }
      plain.lower.push_back(whole.lower);
      plain.upper.push_back(whole.upper);
      plain.size.push_back(whole.high - whole.low);
      plain.alignment.push_back(alignment);
      // A buffer with gaps may come up several times.
      const std::string suffix = problem.gaps.empty() ? "" : "@" + std::to_string(whole.lower);
      plain.names.push_back(problem.name_of(whole.buffer) + suffix);
    }
    validate(plain);
  }
  return projections;
}

}  // namespace snugfit
