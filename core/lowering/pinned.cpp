#include "core/lowering/pinned.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/checker.h"
#include "core/subproblem.h"

namespace snugfit {

// The pins are a plan for their own groups, so the checker judges them, and bisection finds the two to blame.
std::optional<std::pair<Index, Index>> true_clash(const Problem& problem, const AliasGroups& groups,
                                                  const Anchors& anchors) {
  const auto hold_together = [&](Index last_leader, Index one_more) {
    std::vector<std::size_t> buffers;
    std::vector<Bytes> offsets;
    for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
      const Index leader = groups.leader_of(buffer);
      if (anchors.pin_of(leader) == kNoOffset || (leader > last_leader && leader != one_more)) continue;
      buffers.push_back(buffer);
      offsets.push_back(anchors.pin_of(leader) + groups.shift_of(buffer));
    }
    const CheckResult checked = check(pool_problem(problem, buffers, 0), offsets);
    return !checked.fault || checked.only_overflows;
  };
  const auto first_to_break = [&](Index end, Index one_more) {
    return *std::ranges::partition_point(std::views::iota(kNone, end),
                                         [&](Index leader) { return hold_together(leader, one_more); });
  };
  const auto end = static_cast<Index>(problem.buffers());
  if (hold_together(end, kNone)) return std::nullopt;
  const Index second = first_to_break(end, kNone);
  return std::pair(first_to_break(second, second), second);
}

// Sweeps time, and keeps for each range of addresses the obstacle that holds it last. A new one takes what is free, and
// lengthens those that it meets, which are split at its edges first.
std::vector<Obstacle> disjoint(std::vector<Obstacle> obstacles) {
  std::ranges::stable_sort(obstacles, {}, &Obstacle::first);
  std::vector<Obstacle> made;
  std::map<Height, Obstacle> held;  // by lowest address
  for (const auto [first, last, low, high] : obstacles) {
    for (const Height edge : {low, high}) {
      const auto above = held.lower_bound(edge);
      if (above == held.begin() || std::prev(above)->second.high <= edge) continue;
      Obstacle& cut = std::prev(above)->second;
      held.emplace(edge, Obstacle{cut.first, cut.last, edge, cut.high});
      cut.high = edge;
    }
    Height from = low;
    for (auto next = held.lower_bound(low); next != held.end() && next->first < high;) {
      Obstacle& met = next->second;
      if (met.last <= first) {
        made.push_back(met);
        next = held.erase(next);
        continue;
      }
      if (from < met.low) held.emplace(from, Obstacle{first, last, from, met.low});
      met.last = std::max(met.last, last);
      from = met.high;
      ++next;
    }
    if (from < high) held.emplace(from, Obstacle{first, last, from, high});
  }
  for (const auto& [low, obstacle] : held) made.push_back(obstacle);
  std::ranges::stable_sort(made, {}, &Obstacle::first);
  return made;
}

}  // namespace snugfit
