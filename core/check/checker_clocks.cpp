#include "core/check/checker_clocks.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "core/check/checker_sort.h"
#include "core/util/gather.h"
#include "core/util/rank_set.h"

namespace snugfit::checking {
namespace {

using Clock = std::span<const Time>;
using Buffers = std::span<const std::uint32_t>;

bool at_most(Clock a, Clock b) { return std::ranges::equal(a, b, std::less_equal()); }

bool ever_live(const Clocks& clocks, std::size_t buffer) {
  return !at_most(clocks.upper_of(buffer), clocks.lower_of(buffer));
}

// Those that hold bytes, in an order in which each comes after all that are over before it. Places in it are ranks.
std::vector<std::uint32_t> in_running_order(const PlanView& plan, const Scope& scope) {
  const Clocks& clocks = plan.problem.clocks;
  std::vector<std::uint32_t> buffers;
  std::vector<std::int64_t> sums;
  scope.for_each(plan, [&](std::size_t buffer) {
    if (plan.problem.size[buffer] == 0 || !ever_live(clocks, buffer)) return;
    const Clock lower = clocks.lower_of(buffer);
    buffers.push_back(static_cast<std::uint32_t>(buffer));
    sums.push_back(std::reduce(lower.begin(), lower.end()));
  });
  return gather_column(buffers, indices_by_key(sums));
}

// The buffers at one address, where none may share bytes. Until the first fault each is over before the next, so a new
// one need only fit between its two neighbours.
class Succession {
 public:
  Succession(const Clocks& clocks, Buffers buffers) : clocks_(clocks), buffers_(buffers), present_(buffers.size()) {}

  // Returns a buffer that is in the way.
  std::optional<std::uint32_t> enter(std::uint32_t rank) {
    present_.insert(rank);
    for (const std::size_t other : {present_.below(rank), present_.above(rank)}) {
      if (other == RankSet::kNone) continue;
      const auto [earlier, later] = std::minmax<std::size_t>({rank, other});
      if (!at_most(clocks_.upper_of(buffers_[earlier]), clocks_.lower_of(buffers_[later]))) return buffers_[other];
    }
    return std::nullopt;
  }

  void leave(std::uint32_t rank) { present_.erase(rank); }

 private:
  const Clocks& clocks_;
  Buffers buffers_;
  RankSet present_;
};

// The buffers at one address, where some may share bytes: a tree in running order, whose nodes hold the hull of the
// lifetimes under them. It is searched for all that a new buffer is live with.
class SharedSuccession {
 public:
  SharedSuccession(const PlanView& plan, const Scope& scope, Buffers buffers)
      : plan_(plan),
        scope_(scope),
        buffers_(buffers),
        leaves_(std::bit_ceil(buffers.size())),
        kin_(2 * leaves_),
        hulls_{.streams = plan.problem.clocks.streams, .lower = {}, .upper = {}} {
    hulls_.lower.resize(leaves_ * hulls_.streams);
    hulls_.upper.resize(leaves_ * hulls_.streams);
  }

  std::optional<std::uint32_t> enter(std::uint32_t rank) {
    const Kin kin = scope_.kin_of(plan_, buffers_[rank]);
    const auto other = find(1, buffers_[rank], kin);
    set(rank, kin);
    return other;
  }

  void leave(std::uint32_t rank) { set(rank, std::nullopt); }

 private:
  [[nodiscard]] Clock lower_of(std::size_t node) const {
    return node < leaves_ ? hulls_.lower_of(node) : plan_.problem.clocks.lower_of(buffers_[node - leaves_]);
  }
  [[nodiscard]] Clock upper_of(std::size_t node) const {
    return node < leaves_ ? hulls_.upper_of(node) : plan_.problem.clocks.upper_of(buffers_[node - leaves_]);
  }

  void set(std::uint32_t rank, std::optional<Kin> kin) {
    kin_[leaves_ + rank] = kin;
    for (std::size_t node = (leaves_ + rank) / 2; node > 0 && refresh(node);) node /= 2;
  }

  // Returns whether the node changed.
  bool refresh(std::size_t node) {
    const std::size_t left = kin_[2 * node] ? 2 * node : 2 * node + 1;
    const std::size_t right = kin_[2 * node + 1] ? 2 * node + 1 : 2 * node;
    const std::optional<Kin> left_kin = kin_[left];
    const std::optional<Kin> right_kin = kin_[right];
    if (!left_kin || !right_kin) return std::exchange(kin_[node], std::nullopt).has_value();
    const Kin kin = left_kin->with(*right_kin);
    bool changed = std::exchange(kin_[node], kin) != kin;
    for (std::size_t stream = 0; stream < hulls_.streams; ++stream) {
      const Time lower = std::min(lower_of(left)[stream], lower_of(right)[stream]);
      const Time upper = std::max(upper_of(left)[stream], upper_of(right)[stream]);
      changed |= std::exchange(hulls_.lower[node * hulls_.streams + stream], lower) != lower;
      changed |= std::exchange(hulls_.upper[node * hulls_.streams + stream], upper) != upper;
    }
    return changed;
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::size_t node, std::size_t buffer, Kin kin) const {
    const Clocks& clocks = plan_.problem.clocks;
    const std::optional<Kin> theirs = kin_[node];
    if (!theirs || theirs->related_to(kin) || at_most(upper_of(node), clocks.lower_of(buffer)) ||
        at_most(clocks.upper_of(buffer), lower_of(node))) {
      return std::nullopt;
    }
    if (node >= leaves_) {
      const std::uint32_t other = buffers_[node - leaves_];
      return plan_.permits(buffer, other) ? std::nullopt : std::optional(other);
    }
    const auto left = find(2 * node, buffer, kin);
    return left ? left : find(2 * node + 1, buffer, kin);
  }

  const PlanView& plan_;
  const Scope& scope_;
  Buffers buffers_;
  std::size_t leaves_;
  std::vector<std::optional<Kin>> kin_;  // by node; none if nothing is under it
  Clocks hulls_;                         // by inner node
};

template <class Tenants>
Fault sweep(const PlanView& plan, Buffers buffers, Tenants tenants) {
  std::vector<Bytes> begins;
  std::vector<Bytes> ends;
  for (const std::uint32_t buffer : buffers) {
    begins.push_back(plan.offsets[buffer]);
    ends.push_back(plan.offsets[buffer] + plan.problem.size[buffer]);
  }
  const std::vector<std::uint32_t> by_end = indices_by_key(ends);
  auto leaving = by_end.begin();
  for (const std::uint32_t rank : indices_by_key(begins)) {
    while (ends[*leaving] <= begins[rank]) tenants.leave(*leaving++);
    if (const auto other = tenants.enter(rank)) {
      const Bytes end = std::min(ends[rank], plan.offsets[*other] + plan.problem.size[*other]);
      return plan.describe_overlap(buffers[rank], *other, "though neither is over before the other",
                                   {begins[rank], end});
    }
  }
  return std::nullopt;
}

}  // namespace

bool concurrent(const Clocks& clocks, std::size_t a, std::size_t b) {
  return ever_live(clocks, a) && ever_live(clocks, b) && !at_most(clocks.upper_of(a), clocks.lower_of(b)) &&
         !at_most(clocks.upper_of(b), clocks.lower_of(a));
}

Fault sweep_addresses(const PlanView& plan, const Scope& scope) {
  const std::vector<std::uint32_t> buffers = in_running_order(plan, scope);
  if (plan.live_buffers_may_share()) return sweep(plan, buffers, SharedSuccession(plan, scope, buffers));
  return sweep(plan, buffers, Succession(plan.problem.clocks, buffers));
}

}  // namespace snugfit::checking
