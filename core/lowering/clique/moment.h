// The fewest bytes that the buffers of one moment can cover, from below.
//
// Any subset covers at least its sizes, less the most that each two of it can have in common. This looks for the subset
// for which that is largest. Under exclusions and branches alone, it is the heaviest clique. Only buffers that may
// overlap affect one another, so the search splits them into components, folds leaves away, and branches on the rest.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/lowering/clique/sharing.h"

namespace snugfit::clique {

struct Subset {
  Bytes bytes = 0;
  std::vector<Index> members{};

  void add(const Subset& apart) {
    bytes += apart.bytes;
    members.insert(members.end(), apart.members.begin(), apart.members.end());
  }
};

class MomentSearch {
 public:
  MomentSearch(const Sharing& sharing, Meter& meter);

  // Each two of `held` are live together. Pairs with a buffer that is not among them are passed over. Takes up to half
  // of the effort that is left, and then finishes greedily. The members are buffers.
  [[nodiscard]] Subset heaviest(std::span<const Held> held, std::span<const Leeway> pairs);

 private:
  // A position in `held_`, and what it would add to the vertices that are taken already.
  struct Vertex {
    Index id;
    Bytes weight;
  };
  using Vertices = std::vector<Vertex>;

  enum class Kind : std::uint8_t { kMayShare, kExclusion, kAlias };
  struct Link {
    Index to;
    Kind kind;
    Bytes overlap;  // kWhole if taking both can gain nothing
  };
  static constexpr Bytes kWhole = 2 * kMaxTotalBytes;

  // What the latest look at a set of vertices saw of one choice.
  struct Sighting {
    std::int64_t look = 0;
    Index first = 0;  // a position in the set
    Index arm = 0;
    Index members = 0;
    bool split = false;  // two arms or more are present
  };

  [[nodiscard]] Vertices link(std::span<const Leeway> pairs);
  [[nodiscard]] std::vector<std::pair<Index, Index>> overlapping_aliases(Vertices& vertices) const;
  void merge_parallel_links();
  [[nodiscard]] std::span<const Link> links_of(Index id) const {
    return {links_.data() + first_link_[id], links_.data() + first_link_[id + 1]};
  }
  [[nodiscard]] std::span<const ArmOf> arms_of(Index id) const { return sharing_.arms_of(held_[id].buffer); }
  // Calls `visit` with the position of each neighbour in the set that was last looked at, and the link to it.
  void for_each_neighbour(const Vertices& set, Index at, auto visit);
  // Notes the positions and the choices. Returns the split choice with most members, or kNone.
  Index look_at(const Vertices& set);

  [[nodiscard]] Subset solve(const Vertices& set, int depth);
  [[nodiscard]] Subset solve_connected(Vertices set, int depth);
  [[nodiscard]] Subset try_each_arm(const Vertices& set, Index choice, int depth);
  [[nodiscard]] std::optional<Subset> lay_out(const Vertices& set);
  [[nodiscard]] std::optional<Subset> fold_leaves(Vertices set, int depth);
  [[nodiscard]] std::optional<Subset> try_each_rival(const Vertices& set, int depth);
  [[nodiscard]] Subset branch_on_hub(Vertices set, int depth);
  [[nodiscard]] Subset take_greedily(Vertices set);

  const Sharing& sharing_;
  Meter& meter_;
  Ticks reserve_ = 0;  // the effort that this call leaves to the later ones
  std::span<const Held> held_;
  std::vector<Index> id_of_;     // by buffer; stale unless `held_` agrees
  std::vector<Index> position_;  // by id; stale unless the set agrees
  std::vector<std::size_t> first_link_;
  std::vector<Link> links_;
  std::vector<Leeway> may_share_;  // between ids, sorted by `buffer`
  std::vector<Sighting> sightings_;
  std::int64_t looks_ = 0;
};

}  // namespace snugfit::clique
