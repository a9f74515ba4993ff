#include "core/lowering/alias_groups.h"

#include <algorithm>
#include <utility>

namespace snugfit {

AliasGroups::AliasGroups(const Problem& problem) {
  if (problem.aliases.empty()) return;
  spread(problem);
  find_contradiction(problem);
}

void AliasGroups::spread(const Problem& problem) {
  std::vector<std::vector<std::pair<std::size_t, Bytes>>> neighbours(problem.buffers());
  for (const auto [buffer, base, displacement] : problem.aliases) {
    neighbours[base].emplace_back(buffer, displacement);
    neighbours[buffer].emplace_back(base, -displacement);
  }
  leader_.assign(problem.buffers(), kNone);
  shift_.assign(problem.buffers(), 0);
  std::vector<std::size_t> members;
  for (std::size_t leader = 0; leader < problem.buffers(); ++leader) {
    if (leader_[leader] != kNone) continue;
    leader_[leader] = static_cast<Index>(leader);
    members.assign(1, leader);
    Bytes lowest = 0;
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const auto& [other, rise] : neighbours[members[next]]) {
        if (leader_[other] != kNone) continue;
        leader_[other] = leader_[leader];
        shift_[other] = shift_[members[next]] + rise;
        lowest = std::min(lowest, shift_[other]);
        members.push_back(other);
      }
    }
    for (const std::size_t member : members) shift_[member] -= lowest;
  }
}

// Backwards, so that a leader is moved after the members that read its group's offset.
void AliasGroups::spread_offsets(std::vector<Bytes>& offsets) const {
  for (std::size_t buffer = leader_.size(); buffer-- > 0;) offsets[buffer] = offsets[leader_[buffer]] + shift_[buffer];
}

void AliasGroups::find_contradiction(const Problem& problem) {
  for (const auto [buffer, base, displacement] : problem.aliases) {
    if (shift_[buffer] - shift_[base] == displacement) continue;
    contradiction_ = contradiction_between(problem, buffer, base, "are aliased at two different displacements");
    return;
  }
  for (const auto [a, b] : problem.separations) {
    const Bytes end = std::min(shift_[a] + problem.size[a], shift_[b] + problem.size[b]);
    if (leader_[a] != leader_[b] || end <= std::max(shift_[a], shift_[b])) continue;
    contradiction_ = contradiction_between(problem, a, b, "are separated, but aliases make them share bytes");
    return;
  }
}

Contradiction contradiction_between(const Problem& problem, std::size_t a, std::size_t b, const std::string& cause) {
  const auto [first, second] = std::minmax(a, b);
  return {"buffers " + problem.quoted_name_of(first) + " and " + problem.quoted_name_of(second) + " " + cause,
          {first, second}};
}

}  // namespace snugfit
