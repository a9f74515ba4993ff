#include "core/check/checker_sweep.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/check/checker_sort.h"
#include "core/util/rank_set.h"

namespace snugfit::checking {
namespace {

// From `lower` until `upper`, a buffer holds its bytes [low, high).
struct Piece {
  std::size_t buffer;
  Time lower;
  Time upper;
  Bytes low;
  Bytes high;

  [[nodiscard]] bool empty() const { return lower == upper || low == high; }
};

// The non-empty pieces in one scope. A buffer without gaps is kept as its index alone.
class Pieces {
 public:
  Pieces(const PlanView& plan, const Scope& scope) : problem_(plan.problem) {
    const Problem& problem = plan.problem;
    if (scope.depth == 0) uncut_.reserve(problem.buffers());
    auto gap = problem.gaps.begin();
    scope.for_each(plan, [&](std::size_t buffer) {
      if (gap != problem.gaps.end() && gap->buffer < buffer) {
        gap = std::ranges::lower_bound(gap, problem.gaps.end(), buffer, {}, &Gap::buffer);
      }
      Piece rest = whole(buffer);
      if (gap == problem.gaps.end() || gap->buffer != buffer) {
        if (!rest.empty()) uncut_.push_back(static_cast<std::uint32_t>(buffer));
        return;
      }
      for (; gap != problem.gaps.end() && gap->buffer == buffer; ++gap) {
        add_cut({buffer, rest.lower, gap->lower, rest.low, rest.high});
        add_cut({buffer, gap->lower, gap->upper, gap->low, gap->high});
        rest.lower = gap->upper;
      }
      add_cut(rest);
    });
  }

  [[nodiscard]] std::size_t size() const { return uncut_.size() + cut_.size(); }
  [[nodiscard]] Piece operator[](std::size_t index) const {
    return index < uncut_.size() ? whole(uncut_[index]) : cut_[index - uncut_.size()];
  }

  template <typename Key>
  [[nodiscard]] std::vector<std::int64_t> keys(Key key) const {
    std::vector<std::int64_t> result(size());
    for (std::size_t index = 0; index < result.size(); ++index) result[index] = key((*this)[index]);
    return result;
  }

 private:
  [[nodiscard]] Piece whole(std::size_t buffer) const {
    return {buffer, problem_.lower[buffer], problem_.upper[buffer], 0, problem_.size[buffer]};
  }
  void add_cut(const Piece& piece) {
    if (!piece.empty()) cut_.push_back(piece);
  }

  const Problem& problem_;
  std::vector<std::uint32_t> uncut_;
  std::vector<Piece> cut_;
};

// The live pieces, where none may share bytes. They are disjoint until the first fault, so a new one can only collide
// with its two neighbours.
class AddressSpace {
 public:
  AddressSpace(const Pieces& pieces, std::span<const Bytes> offsets) : rank_(pieces.size()) {
    const std::vector<std::int64_t> addresses =
        pieces.keys([offsets](const Piece& piece) { return offsets[piece.buffer] + piece.low; });
    const std::vector<std::uint32_t> order = indices_by_key(addresses);
    std::uint32_t rank = 0;
    for (std::size_t at = 1; at < order.size(); ++at) {
      rank += addresses[order[at]] != addresses[order[at - 1]] ? 1 : 0;
      rank_[order[at]] = rank;
    }
    tenants_.resize(rank + 1);
    live_ = RankSet(rank + 1);
  }

  // Gives [begin, end) to a piece, or returns the piece that is in its way.
  std::optional<std::uint32_t> occupy(std::uint32_t piece, Bytes begin, Bytes end) {
    const std::size_t rank = rank_[piece];
    if (live_.contains(rank)) return tenants_[rank].piece;
    if (const std::size_t below = live_.below(rank); below != RankSet::kNone && tenants_[below].end > begin) {
      return tenants_[below].piece;
    }
    if (const std::size_t above = live_.above(rank); above != RankSet::kNone && tenants_[above].begin < end) {
      return tenants_[above].piece;
    }
    tenants_[rank] = {begin, end, piece};
    live_.insert(rank);
    return std::nullopt;
  }

  void release(std::uint32_t piece) { live_.erase(rank_[piece]); }

 private:
  struct Tenant {
    Bytes begin;
    Bytes end;
    std::uint32_t piece;
  };

  std::vector<std::uint32_t> rank_;  // of each piece's first address, among the distinct ones
  std::vector<Tenant> tenants_;      // by rank
  RankSet live_{0};
};

// The live pieces, where some may share bytes: a tree in order of address, searched for all that a new piece meets.
class SharedAddressSpace {
 public:
  SharedAddressSpace(const Pieces& pieces, const PlanView& plan, const Scope& scope)
      : pieces_(pieces),
        plan_(plan),
        scope_(scope),
        order_(indices_by_key(pieces.keys([&](const Piece& piece) { return plan.offsets[piece.buffer] + piece.low; }))),
        leaves_(std::bit_ceil(pieces.size())),
        leaf_of_(pieces.size()),
        nodes_(2 * leaves_) {
    for (std::size_t at = 0; at < order_.size(); ++at) leaf_of_[order_[at]] = leaves_ + at;
  }

  std::optional<std::uint32_t> occupy(std::uint32_t piece, Bytes begin, Bytes end) {
    const std::size_t buffer = pieces_[piece].buffer;
    const Node tenant{begin, end, scope_.kin_of(plan_, buffer)};
    const auto other = find(1, tenant, buffer);
    set(piece, tenant);
    return other;
  }

  void release(std::uint32_t piece) { set(piece, {}); }

 private:
  // The hull of the live pieces under it; `end` is 0 if there are none.
  struct Node {
    Bytes begin = 0;
    Bytes end = 0;
    Kin kin;
  };

  static Node join(const Node& left, const Node& right) {
    if (left.end == 0 || right.end == 0) return left.end == 0 ? right : left;
    return {left.begin, std::max(left.end, right.end), left.kin.with(right.kin)};
  }

  void set(std::uint32_t piece, const Node& tenant) {
    std::size_t node = leaf_of_[piece];
    nodes_[node] = tenant;
    while ((node /= 2) > 0) nodes_[node] = join(nodes_[2 * node], nodes_[2 * node + 1]);
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::size_t node, const Node& tenant, std::size_t buffer) const {
    const Node& hull = nodes_[node];
    if (hull.end <= tenant.begin || hull.begin >= tenant.end || hull.kin.related_to(tenant.kin)) return std::nullopt;
    if (node >= leaves_) {
      const std::uint32_t other = order_[node - leaves_];
      return plan_.permits(buffer, pieces_[other].buffer) ? std::nullopt : std::optional(other);
    }
    const auto left = find(2 * node, tenant, buffer);
    return left ? left : find(2 * node + 1, tenant, buffer);
  }

  const Pieces& pieces_;
  const PlanView& plan_;
  const Scope& scope_;
  std::vector<std::uint32_t> order_;
  std::size_t leaves_;
  std::vector<std::size_t> leaf_of_;
  std::vector<Node> nodes_;
};

std::string describe_overlap(const PlanView& plan, const Piece& older, const Piece& newer) {
  const std::span<const Bytes> offsets = plan.offsets;
  const Bytes begin = std::max(offsets[older.buffer] + older.low, offsets[newer.buffer] + newer.low);
  const Bytes end = std::min(offsets[older.buffer] + older.high, offsets[newer.buffer] + newer.high);
  return plan.describe_overlap(older.buffer, newer.buffer, plan.describe_time(newer.lower), {begin, end});
}

// Measures the load, and looks for an overlap as long as there is a space to look in.
template <typename Space>
Sweep sweep(const PlanView& plan, const Pieces& pieces, std::optional<Space> space) {
  const auto starts = indices_by_key(pieces.keys([](const Piece& piece) { return piece.lower; }));
  const auto ends = indices_by_key(pieces.keys([](const Piece& piece) { return piece.upper; }));

  Sweep result;
  Bytes live_bytes = 0;
  std::size_t ended = 0;
  for (const std::uint32_t index : starts) {
    const Piece piece = pieces[index];
    // The piece's own end is still to come, so `ended` stays in range.
    for (Piece old = pieces[ends[ended]]; old.upper <= piece.lower; old = pieces[ends[++ended]]) {
      live_bytes -= old.high - old.low;
      if (space) space->release(ends[ended]);
    }
    live_bytes += piece.high - piece.low;
    result.load = std::max(result.load, live_bytes);
    if (!space) continue;
    const Bytes offset = plan.offsets[piece.buffer];
    if (const auto other = space->occupy(index, offset + piece.low, offset + piece.high)) {
      result.fault = describe_overlap(plan, pieces[*other], piece);
      space.reset();
    }
  }
  return result;
}

}  // namespace

Sweep sweep_time(const PlanView& plan, const Scope& scope, bool find_overlap) {
  const Pieces pieces(plan, scope);
  if (!find_overlap) return sweep<AddressSpace>(plan, pieces, std::nullopt);
  if (plan.live_buffers_may_share())
    return sweep<SharedAddressSpace>(plan, pieces, SharedAddressSpace(pieces, plan, scope));
  return sweep<AddressSpace>(plan, pieces, AddressSpace(pieces, plan.offsets));
}

}  // namespace snugfit::checking
