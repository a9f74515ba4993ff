#include "core/lowering/clique/sharing.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/util/sort.h"

namespace snugfit::clique {
namespace {

Bytes alignment_of_pool(const Problem& problem) { return problem.pool_count() == 1 ? problem.pool(0).alignment : 1; }

Time sum_of(std::span<const Time> clock) { return std::reduce(clock.begin(), clock.end()); }

}  // namespace

bool at_most(std::span<const Time> clock, std::span<const Time> other) {
  for (std::size_t stream = 0; stream < clock.size(); ++stream) {
    if (clock[stream] > other[stream]) return false;
  }
  return true;
}

Bytes Leeway::overlap(const Held& of_buffer, const Held& of_other) const {
  const Bytes smaller = std::min(of_buffer.bytes(), of_other.bytes());
  if (distance == kAnywhere) return smaller;
  const Bytes common = distance == MayShare::kSameOffset
                           ? std::min(of_buffer.high, of_other.high) - std::max(of_buffer.low, of_other.low)
                           : of_buffer.high - of_other.low - distance;
  return std::clamp<Bytes>(common, 0, smaller);
}

Sharing::Sharing(const Problem& stated)
    : problem(stated), groups(stated), exclusive_(stated.buffers()), aliased_(stated.buffers()) {
  for (const std::size_t buffer : problem.exclusive) exclusive_[buffer] = true;
  for (const Alias& alias : problem.aliases) aliased_[alias.buffer] = aliased_[alias.base] = true;
  list_pairs();
  if (!pairs.empty() && !problem.separations.empty()) drop_separated_pairs();
  sort_by(pairs, [&](const Leeway& pair) { return std::max(lower_of(pair.buffer), lower_of(pair.other)); });
  if (!problem.branches.empty()) list_arms();
}

Time Sharing::lower_of(Index buffer) const {
  if (exclusive(buffer)) return std::numeric_limits<Time>::min();
  return problem.has_clocks() ? sum_of(problem.clocks.lower_of(buffer)) : problem.lower[buffer];
}

Time Sharing::upper_of(Index buffer) const {
  if (exclusive(buffer)) return std::numeric_limits<Time>::max();
  return problem.has_clocks() ? sum_of(problem.clocks.upper_of(buffer)) : problem.upper[buffer];
}

bool Sharing::live_together(Index a, Index b) const {
  if (!problem.has_clocks()) {
    return std::max(problem.lower[a], problem.lower[b]) < std::min(problem.upper[a], problem.upper[b]);
  }
  const auto over_before = [&clocks = problem.clocks](Index first, Index second) {
    return at_most(clocks.upper_of(first), clocks.lower_of(second));
  };
  return !over_before(a, b) && !over_before(b, a) && !over_before(a, a) && !over_before(b, b);
}

void Sharing::list_pairs() {
  const auto add = [&](Index a, Index b, Bytes distance) {
    if (exclusive(a) || exclusive(b) || groups.leader_of(a) == groups.leader_of(b) || !live_together(a, b)) return;
    pairs.push_back({a, b, distance});
  };
  for (const auto [a, b] : problem.exclusions) add(static_cast<Index>(a), static_cast<Index>(b), Leeway::kAnywhere);
  for (const auto [a, b, distance] : problem.may_share) {
    const Bytes step = std::max(std::gcd(problem.alignment_of(a), problem.alignment_of(b)), alignment_of_pool(problem));
    add(static_cast<Index>(a), static_cast<Index>(b), distance > 0 ? round_up(distance, step) : distance);
  }
}

void Sharing::drop_separated_pairs() {
  const auto key = [](std::uint64_t a, std::uint64_t b) {
    return static_cast<std::int64_t>(std::min(a, b) << 32 | std::max(a, b));
  };
  std::vector<bool> paired(problem.buffers());
  for (const Leeway& pair : pairs) paired[pair.buffer] = paired[pair.other] = true;
  std::vector<std::int64_t> separated;
  for (const auto [a, b] : problem.separations) {
    if (paired[a] && paired[b]) separated.push_back(key(a, b));
  }
  sort_by(separated, std::identity());
  std::erase_if(
      pairs, [&](const Leeway& pair) { return std::ranges::binary_search(separated, key(pair.buffer, pair.other)); });
}

void Sharing::list_arms() {
  const auto for_each_member = [&](auto visit) {
    for (Index choice = 0; choice < std::ssize(problem.branches); ++choice) {
      const Branch& branch = problem.branches[choice];
      for (Index arm = 0; branch.size() > 1 && arm < std::ssize(branch); ++arm) {
        for (const std::size_t buffer : branch[arm]) {
          if (!exclusive_[buffer]) visit(buffer, ArmOf{choice, arm});
        }
      }
    }
  };
  first_arm_.resize(problem.buffers() + 1);
  for_each_member([&](std::size_t buffer, ArmOf) { ++first_arm_[buffer]; });
  std::inclusive_scan(first_arm_.begin(), first_arm_.end(), first_arm_.begin());
  arms_.resize(first_arm_.back());
  for_each_member([&](std::size_t buffer, ArmOf arm) { arms_[--first_arm_[buffer]] = arm; });
}

Padding padding_of(const Problem& problem) {
  if (problem.pool_count() > 1 || problem.buffers() == 0) return {};
  Bytes grain = 0;
  for (std::size_t buffer = 0; buffer < problem.alignment.size() && grain != 1; ++buffer) {
    if (problem.size[buffer] > 0) grain = std::gcd(grain, problem.alignment[buffer]);
  }
  grain = std::max(grain, alignment_of_pool(problem));
  for (const Gap& gap : problem.gaps) grain = gap.low < gap.high ? std::gcd(grain, gap.low) : grain;
  const bool sums_fit = grain <= kMaxTotalBytes / 4 / std::ssize(problem.size);
  if (grain == 1 || !sums_fit) return {};
  return std::ranges::all_of(problem.size, [=](Bytes size) { return size % grain == 0; }) ? Padding{} : Padding{grain};
}

}  // namespace snugfit::clique
