#include "core/lowering/pool_choices.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/lowering/anchors.h"

namespace snugfit {
namespace {

constexpr std::size_t kMostNamed = 8;  // the buffers that a message lists

// Keeps the choices that the buffer allows too, and adds what they cost it.
void narrow(std::vector<PoolChoice>& choices, const Problem& problem, std::size_t buffer) {
  const std::vector<PoolIndex>& allowed = problem.allowed_pools[buffer];
  std::erase_if(choices, [&](PoolChoice choice) { return std::ranges::count(allowed, choice.pool) == 0; });
  for (PoolChoice& choice : choices) {
    choice.spill += problem.spill_cost_of(buffer) * (std::ranges::find(allowed, choice.pool) - allowed.begin());
  }
}

// Drops the pools whose alignment the group's displacements break. If that is all of them, one is kept, so that
// lowering reports the contradiction and names the members.
void rank_choices(FlexibleGroup& group, const Problem& problem, const AliasGroups& groups) {
  Bytes step = 0;
  for (const std::size_t member : group.members) step = std::gcd(step, groups.shift_of(member));
  const PoolChoice any = group.choices[0];
  std::erase_if(group.choices, [&](PoolChoice choice) { return step % problem.pools[choice.pool].alignment != 0; });
  if (group.choices.empty()) group.choices.push_back(any);
  std::ranges::stable_sort(group.choices, {}, &PoolChoice::spill);
}

Contradiction no_common_pool(const Problem& problem, const std::vector<std::size_t>& members) {
  std::string names;
  for (std::size_t at = 0; at < std::min(members.size(), kMostNamed); ++at) {
    names += (at == 0 ? "" : ", ") + problem.quoted_name_of(members[at]);
  }
  if (members.size() > kMostNamed) names += " and others";
  return {"buffers " + names + " are aliased, but no pool is allowed to them all", members};
}

}  // namespace

std::optional<int> FlexibleGroup::rank_of(PoolIndex pool) const {
  const auto choice = std::ranges::find(choices, pool, &PoolChoice::pool);
  return choice == choices.end() ? std::nullopt : std::optional(static_cast<int>(choice - choices.begin()));
}

PoolChoices pool_choices(const Problem& problem) {
  PoolChoices all;
  if (problem.pool_count() == 1) return all;
  const AliasGroups groups(problem);
  std::vector<Index> next_member(problem.buffers(), kNone);
  for (std::size_t buffer = problem.buffers(); buffer-- > 0;) {
    const std::size_t leader = groups.leader_of(buffer);
    if (leader != buffer) next_member[buffer] = std::exchange(next_member[leader], static_cast<Index>(buffer));
  }

  all.first.resize(problem.buffers());
  all.flexible.reserve(
      std::ranges::count_if(problem.allowed_pools, [](const auto& pools) { return pools.size() > 1; }));
  FlexibleGroup group;
  for (Index leader = 0; leader < std::ssize(next_member); ++leader) {
    if (groups.leader_of(leader) != leader) continue;
    group.members.clear();
    group.choices.clear();
    for (const PoolIndex pool : problem.allowed_pools[leader]) group.choices.push_back({pool});
    for (Index member = leader; member != kNone && !group.choices.empty(); member = next_member[member]) {
      group.members.push_back(member);
      narrow(group.choices, problem, member);
    }
    if (group.choices.empty()) return {{}, {}, 0, no_common_pool(problem, group.members)};
    if (group.members.size() > 1) rank_choices(group, problem, groups);
    for (const std::size_t member : group.members) all.first[member] = group.choices[0].pool;
    all.least_spill += group.choices[0].spill;
    if (group.choices.size() > 1) all.flexible.push_back(group);
  }
  if (!all.flexible.empty()) require_combinable_alignments(problem, groups);
  return all;
}

}  // namespace snugfit
