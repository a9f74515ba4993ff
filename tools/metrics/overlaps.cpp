#include "tools/metrics/overlaps.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <tuple>

#include "core/lowering/alias_groups.h"
#include "core/util/sort.h"

namespace snugfit {
namespace {

class Licences {
 public:
  Licences(const Problem& problem, std::size_t first_in_place) : groups_(problem) {
    for (std::size_t at = 0; at < problem.may_share.size(); ++at) {
      add(problem.may_share[at].buffer, problem.may_share[at].other,
          at < first_in_place ? Licence::kMayShare : Licence::kInPlace);
    }
    for (const auto [first, second] : problem.exclusions) add(first, second, Licence::kExclusion);
    std::ranges::sort(pairs_);
    for (std::size_t choice = 0; choice < problem.branches.size(); ++choice) {
      for (std::size_t arm = 0; arm < problem.branches[choice].size(); ++arm) {
        for (const std::size_t buffer : problem.branches[choice][arm]) members_.push_back({buffer, choice, arm});
      }
    }
    sort_by(members_, &Member::buffer);
  }

  [[nodiscard]] Licence between(std::size_t a, std::size_t b) const {
    if (groups_.leader_of(a) == groups_.leader_of(b)) return Licence::kAlias;
    const auto arms_of_b = std::ranges::equal_range(members_, b, {}, &Member::buffer);
    for (const Member& member : std::ranges::equal_range(members_, a, {}, &Member::buffer)) {
      const auto other = std::ranges::lower_bound(arms_of_b, member.choice, {}, &Member::choice);
      if (other != arms_of_b.end() && other->choice == member.choice && other->arm != member.arm) {
        return Licence::kBranch;
      }
    }
    const auto [low, high] = std::minmax(a, b);
    const auto listed = std::ranges::lower_bound(pairs_, Pair{low, high, Licence{}});
    if (listed == pairs_.end() || std::get<0>(*listed) != low || std::get<1>(*listed) != high) return Licence::kNone;
    return std::get<Licence>(*listed);
  }

 private:
  using Pair = std::tuple<std::size_t, std::size_t, Licence>;
  struct Member {
    std::size_t buffer, choice, arm;
  };

  void add(std::size_t a, std::size_t b, Licence licence) {
    pairs_.emplace_back(std::min(a, b), std::max(a, b), licence);
  }

  AliasGroups groups_;
  std::vector<Pair> pairs_;
  std::vector<Member> members_;  // by buffer, then by choice
};

// For each run of addresses, by its start: the holding so far that keeps it longest, or null.
using Keepers = std::map<Bytes, const Holding*>;

Keepers::iterator cut_at(Keepers& keepers, Bytes address) {
  const auto above = keepers.upper_bound(address);
  return keepers.try_emplace(above, address, std::prev(above)->second);
}

}  // namespace

std::vector<Overlap> overlaps_of(const Problem& problem, std::size_t first_in_place, const Layout& layout,
                                 std::size_t most) {
  const Licences licences(problem, first_in_place);
  std::vector<std::size_t> order(layout.holdings.size());
  std::iota(order.begin(), order.end(), 0);
  sort_by(order, [&](std::size_t at) { return layout.holdings[at].lower; });

  std::vector<Overlap> overlaps;
  Keepers keepers{{0, nullptr}};
  for (const std::size_t at : order) {
    const Holding& next = layout.holdings[at];
    const auto end = cut_at(keepers, next.high);
    bool keeps_run_below = false;
    for (auto run = cut_at(keepers, next.low); run != end;) {
      const Holding* keeper = run->second;
      if (keeper != nullptr && keeper->upper > next.lower) {
        if (overlaps.size() == most) return overlaps;
        overlaps.push_back({keeper->buffer, next.buffer, next.lower, std::min(keeper->upper, next.upper), run->first,
                            std::next(run)->first, licences.between(keeper->buffer, next.buffer)});
      }
      const bool keeps = keeper == nullptr || keeper->upper < next.upper;
      if (keeps) run->second = &next;
      run = keeps && keeps_run_below ? keepers.erase(run) : std::next(run);
      keeps_run_below = keeps;
    }
  }
  return overlaps;
}

}  // namespace snugfit
