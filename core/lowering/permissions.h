// What lets two buffers overlap though their lifetimes do: exclusions, branches, clocks and may_share, asked a pair at
// a time.
#pragma once

#include <algorithm>

#include "core/lowering/instance.h"
#include "core/problem.h"
#include "core/util/lists.h"

namespace snugfit {

[[nodiscard]] inline bool has_permissions(const Problem& problem) {
  return problem.exclusions.size() + problem.branches.size() + problem.may_share.size() > 0 ||
         problem.clocks.streams > 1;
}

// For each buffer, the others that a pair joins it to, rising.
[[nodiscard]] Lists<Index> partners_in(std::size_t buffers, std::span<const BufferPair> pairs);

// The distances from one buffer's offset up to another's that are greater than `low` and less than `high`.
struct Distances {
  Bytes low = 0;
  Bytes high = 0;
};

class Permissions {
 public:
  explicit Permissions(const Problem& problem);

  // The two never hold bytes in the same run at the same time, so they may overlap in any way.
  [[nodiscard]] bool exempts(std::size_t a, std::size_t b) const {
    return (clocks_.streams > 1 && (is_over_before(a, b) || is_over_before(b, a))) ||
           (!arms_.empty() && in_different_arms(a, b)) ||
           (!excluded_.empty() && std::ranges::binary_search(excluded_[a], static_cast<Index>(b)));
  }

  // Of the `overlapping` distances of `a` above `b`, visits those that may_share does not allow, in one or two runs.
  template <class Visit>
  void for_forbidden(std::size_t a, std::size_t b, Distances overlapping, Visit visit) const {
    bool may_coincide = false;
    if (!shares_.empty()) {
      for (const Share& share : std::ranges::equal_range(shares_[a], static_cast<Index>(b), {}, &Share::other)) {
        may_coincide = may_coincide || share.distance == MayShare::kSameOffset;
        if (share.distance == MayShare::kSameOffset) continue;
        if (share.below) overlapping.low = std::max(overlapping.low, -share.distance);
        if (!share.below) overlapping.high = std::min(overlapping.high, share.distance);
      }
    }
    const auto [low, high] = overlapping;
    if (may_coincide && low < 0 && high > 0) {
      visit(Distances{low, 0});
      visit(Distances{0, high});
    } else if (low < high) {
      visit(overlapping);
    }
  }

 private:
  struct Arm {
    Index choice, arm;
  };
  struct Share {
    Index other;
    bool below;  // it is this buffer that may lie lower
    Bytes distance;
  };

  [[nodiscard]] bool is_over_before(std::size_t a, std::size_t b) const {
    return std::ranges::equal(clocks_.upper_of(a), clocks_.lower_of(b), std::less_equal());
  }
  [[nodiscard]] bool in_different_arms(std::size_t a, std::size_t b) const;

  const Clocks& clocks_;
  // By buffer, or empty.
  Lists<Index> excluded_;
  Lists<Arm> arms_;
  Lists<Share> shares_;
};

}  // namespace snugfit
