// The problem's own conflicts, found an item at a time, with no list of pairs. Unlike an instance, it loses nothing:
// every permission to share, every separation and every hole in an alias group is there. Everything is in bytes.
#pragma once

#include <span>
#include <vector>

#include "core/lowering/lowering.h"
#include "gpu/piece_table.h"

namespace snugfit {

// The offsets [from, to) of an item, at which it would collide with `other`. That is kNone if it cannot move.
struct Barrier {
  Bytes from;
  Bytes to;
  Index other;
};

class Conflicts {
 public:
  // An alias group, known by its leader.
  struct Item {
    Bytes extent = 0;
    Bytes alignment = 1;  // a multiple of the unit
    Bytes phase = 0;
    Bytes pin = kNoOffset;
    SectionRange hull{0, 0};
    Weight base_weight = 1;
    std::int64_t neighbours = 0;  // on the timeline, so perhaps more than it has
  };

  // For a problem with one pool and no contradiction. Both must outlive this.
  Conflicts(const Problem& problem, const Lowered& lowered);

  [[nodiscard]] const Item& item(Index leader) const { return items_[leader]; }
  // The leaders of the groups that are not pinned.
  [[nodiscard]] const std::vector<Index>& movable() const { return movable_; }
  [[nodiscard]] Bytes unit() const { return lowered_.unit; }
  [[nodiscard]] Bytes fixed_peak() const { return lowered_.fixed_peak * lowered_.unit; }
  [[nodiscard]] Ticks building_cost() const;

  // From what is placed. `offsets` are by leader, and kWaiting for what is not. Returns the effort.
  Ticks list_barriers(Index leader, std::span<const Bytes> offsets, std::vector<Barrier>& barriers) const;

  // Offsets by leader, with only the pins placed; from a plan; and back.
  [[nodiscard]] std::vector<Bytes> pins() const;
  [[nodiscard]] std::vector<Bytes> by_leader(std::vector<Bytes> plan) const;
  [[nodiscard]] std::vector<Bytes> by_buffer(std::vector<Bytes> offsets) const;
  [[nodiscard]] Bytes peak_of(std::span<const Bytes> offsets) const;

 private:
  const Problem& problem_;
  const Lowered& lowered_;
  Permissions permissions_;
  Pieces pieces_;  // in the table's order
  PieceTable table_;
  Lists<Index> pieces_of_;  // by buffer
  Lists<Index> separated_;  // by buffer
  Lists<Index> members_;    // by leader
  std::vector<bool> is_exclusive_;
  std::vector<Item> items_;
  std::vector<Index> movable_;
};

}  // namespace snugfit
