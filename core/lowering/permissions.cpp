#include "core/lowering/permissions.h"

namespace snugfit {

Lists<Index> partners_in(std::size_t buffers, std::span<const BufferPair> pairs) {
  const Lists<Index> unsorted(buffers, [&](auto add) {
    for (const auto [a, b] : pairs) {
      add(a, static_cast<Index>(b));
      add(b, static_cast<Index>(a));
    }
  });
  // The relation is its own transpose, and transposing sorts.
  return {buffers, [&](auto add) {
            for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
              for (const Index partner : unsorted[buffer]) add(partner, static_cast<Index>(buffer));
            }
          }};
}

Permissions::Permissions(const Problem& problem) : clocks_(problem.clocks) {
  if (!problem.exclusions.empty()) excluded_ = partners_in(problem.buffers(), problem.exclusions);
  if (!problem.branches.empty()) {
    arms_ = Lists<Arm>(problem.buffers(), [&](auto add) {
      for (Index choice = 0; choice < std::ssize(problem.branches); ++choice) {
        for (Index arm = 0; arm < std::ssize(problem.branches[choice]); ++arm) {
          for (const std::size_t buffer : problem.branches[choice][arm]) add(buffer, {choice, arm});
        }
      }
    });
  }
  if (problem.may_share.empty()) return;
  shares_ = Lists<Share>(problem.buffers(), [&](auto add) {
    for (const auto [buffer, other, distance] : problem.may_share) {
      add(buffer, {static_cast<Index>(other), true, distance});
      add(other, {static_cast<Index>(buffer), false, distance});
    }
  });
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer)
    std::ranges::sort(shares_[buffer], {}, &Share::other);
}

bool Permissions::in_different_arms(std::size_t a, std::size_t b) const {
  const std::span<const Arm> ours = arms_[a];
  const std::span<const Arm> theirs = arms_[b];
  for (auto x = ours.begin(), y = theirs.begin(); x != ours.end() && y != theirs.end();) {
    if (x->choice == y->choice && x->arm != y->arm) return true;
    ++(x->choice < y->choice ? x : y);
  }
  return false;
}

}  // namespace snugfit
