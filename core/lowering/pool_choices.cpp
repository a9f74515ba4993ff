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
void rank_choices(std::vector<PoolChoice>& choices, std::span<const std::size_t> members, const Problem& problem,
                  const AliasGroups& groups) {
  Bytes step = 0;
  for (const std::size_t member : members) step = std::gcd(step, groups.shift_of(member));
  const PoolChoice any = choices[0];
  std::erase_if(choices, [&](PoolChoice choice) { return step % problem.pools[choice.pool].alignment != 0; });
  if (choices.empty()) choices.push_back(any);
  std::ranges::stable_sort(choices, {}, &PoolChoice::spill);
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

void FlexibleGroups::add(std::span<const std::size_t> members, std::span<const PoolChoice> choices) {
  for (const std::size_t member : members) members_.add(static_cast<Index>(member));
  for (const PoolChoice choice : choices) choices_.add(choice);
  members_.end_row();
  choices_.end_row();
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
  std::vector<std::size_t> members;
  std::vector<PoolChoice> choices;
  for (Index leader = 0; leader < std::ssize(next_member); ++leader) {
    if (groups.leader_of(leader) != leader) continue;
    members.clear();
    choices.clear();
    for (const PoolIndex pool : problem.allowed_pools[leader]) choices.push_back({pool});
    for (Index member = leader; member != kNone && !choices.empty(); member = next_member[member]) {
      members.push_back(member);
      narrow(choices, problem, member);
    }
    if (choices.empty()) return {{}, {}, 0, no_common_pool(problem, members)};
    if (members.size() > 1) rank_choices(choices, members, problem, groups);
    for (const std::size_t member : members) all.first[member] = choices[0].pool;
    all.least_spill += choices[0].spill;
    if (choices.size() > 1) all.flexible.add(members, choices);
  }
  if (!all.flexible.empty()) require_combinable_alignments(problem, groups);
  return all;
}

}  // namespace snugfit
