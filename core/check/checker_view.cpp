#include "core/check/checker_view.h"

#include <algorithm>
#include <numeric>

#include "core/check/checker_sort.h"
#include "core/graph/dependencies.h"
#include "core/util/disjoint_sets.h"

namespace snugfit::checking {

PlanView::PlanView(const Problem& planned, std::span<const Bytes> its_offsets, std::span<const PoolIndex> its_pools,
                   Schedule schedule)
    : problem(planned), offsets(its_offsets), pools_(its_pools), schedule_(schedule) {
  if (!problem.aliases.empty()) {
    DisjointSets sets(problem.buffers());
    for (const Alias& alias : problem.aliases) sets.join(alias.buffer, alias.base);
    for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) groups_.push_back(sets.find(buffer));
  }
  for (const auto [a, b] : problem.exclusions) exclusions_.emplace_back(std::min(a, b), std::max(a, b));
  std::ranges::sort(exclusions_);
  for (const auto [buffer, other, distance] : problem.may_share) may_share_.emplace_back(buffer, other, distance);
  std::ranges::sort(may_share_);
  if (!problem.branches.empty()) index_arms();
}

void PlanView::index_arms() {
  std::vector<std::int64_t> minus_members;
  first_arm_.resize(problem.buffers() + 2);
  for (const Branch& branch : problem.branches) {
    minus_members.push_back(0);
    for (const std::vector<std::size_t>& arm : branch) {
      minus_members.back() -= std::ssize(arm);
      for (const std::size_t buffer : arm) ++first_arm_[buffer + 2];
    }
  }
  std::partial_sum(first_arm_.begin(), first_arm_.end(), first_arm_.begin());
  arms_.resize(first_arm_.back());
  std::uint32_t choice = 0;
  for (const std::uint32_t entry : indices_by_key(minus_members)) {
    const Branch& branch = problem.branches[entry];
    for (std::uint32_t index = 0; index < branch.size(); ++index) {
      for (const std::size_t buffer : branch[index]) arms_[first_arm_[buffer + 1]++] = {choice, index};
    }
    ++choice;
  }
}

bool PlanView::excluded(std::size_t a, std::size_t b) const {
  if (std::ranges::binary_search(exclusions_, std::pair(std::min(a, b), std::max(a, b)))) return true;
  if (arms_of(a).size() > arms_of(b).size()) std::swap(a, b);
  return std::ranges::any_of(arms_of(a), [others = arms_of(b)](Arm arm) {
    const auto other = std::ranges::lower_bound(others, arm.choice, {}, &Arm::choice);
    return other != others.end() && other->choice == arm.choice && other->index != arm.index;
  });
}

bool PlanView::lists(std::size_t buffer, std::size_t other, Bytes least, Bytes most) const {
  const auto entry = std::ranges::lower_bound(may_share_, std::tuple(buffer, other, least));
  return entry != may_share_.end() && *entry <= std::tuple(buffer, other, most);
}

bool PlanView::permits(std::size_t a, std::size_t b) const {
  if (offsets[a] > offsets[b]) std::swap(a, b);
  const Bytes distance = offsets[b] - offsets[a];
  const bool shares = distance > 0 ? lists(a, b, 0, distance)
                                   : lists(a, b, MayShare::kSameOffset, 0) || lists(b, a, MayShare::kSameOffset, 0);
  return shares || excluded(a, b);
}

std::string PlanView::describe_time(Time time) const {
  if (schedule_.graph == nullptr) return "at time " + std::to_string(time);
  const auto position = static_cast<std::size_t>(time);
  return "while " + quoted_operator(*schedule_.graph, schedule_.order.empty() ? position : schedule_.order[position]) +
         " runs";
}

std::string PlanView::describe_entries(std::size_t a, std::size_t b) const {
  const bool applies =
      lists(a, b, MayShare::kSameOffset, kMaxTotalBytes) || lists(b, a, MayShare::kSameOffset, kMaxTotalBytes);
  const auto joins = [&](const MayShare& entry) { return std::minmax(entry.buffer, entry.other) == std::minmax(a, b); };
  for (std::size_t index = 0; schedule_.graph != nullptr && index < schedule_.graph->operators.size(); ++index) {
    const std::vector<MayShare>& entries = schedule_.graph->operators[index].in_place;
    const auto entry = std::ranges::find_if(entries, joins);
    if (entry == entries.end()) continue;
    if (applies) return ", and not in the way that in_place allows";
    return "; in_place does not apply, since the bytes of " + problem.quoted_name_of(entry->other) +
           " may be needed after " + quoted_operator(*schedule_.graph, index);
  }
  return applies ? ", and not in the way that may_share allows" : "";
}

std::string PlanView::describe_overlap(std::size_t a, std::size_t b, const std::string& when, ByteRange bytes) const {
  return "buffers " + problem.quoted_name_of(std::min(a, b)) + " and " + problem.quoted_name_of(std::max(a, b)) +
         " overlap " + when + ", in bytes " + std::to_string(bytes.begin) + " to " + std::to_string(bytes.end) +
         describe_entries(a, b);
}

void Scope::add_inner_scopes(const PlanView& plan, std::vector<Scope>& scopes) const {
  if (plan.problem.branches.empty()) return;
  std::vector<std::pair<Arm, std::uint32_t>> inside;
  for_each(plan, [&](std::size_t buffer) {
    if (const std::span<const Arm> arms = plan.arms_of(buffer); depth < arms.size()) {
      inside.emplace_back(arms[depth], buffer);
    }
  });
  std::ranges::sort(inside);
  for (auto next = inside.begin(); next != inside.end();) {
    Scope inner{pool, depth + 1};
    for (const Arm arm = next->first; next != inside.end() && next->first == arm; ++next) {
      inner.members.push_back(next->second);
    }
    if (inner.members.size() > 1) scopes.push_back(std::move(inner));
  }
}

}  // namespace snugfit::checking
