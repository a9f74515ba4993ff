// The addresses taken over time, on a segment tree of merged ranges. It finds free space with no conflict graph.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "cpu/greedy/range_lists.h"

namespace snugfit {

class Occupancy {
 public:
  // Starts with the instance's obstacles taken.
  explicit Occupancy(const Instance& instance);

  // The lowest offset at or above `from` at which the block's whole item is aligned and meets nothing.
  [[nodiscard]] Height lowest_free(Index block, Height from);
  // How far the item could rise from the offset that lowest_free() has just returned: kSky if nothing is above it.
  [[nodiscard]] Height headroom(Height offset) const {
    Height room = kSky;
    for (const Cursor& cursor : cursors_) {
      if (cursor.next != cursor.end) room = std::min(room, cursor.next->low - cursor.size - offset);
    }
    return room;
  }
  // The item may not be asked about again.
  void take(Index block, Height offset);

  [[nodiscard]] Ticks ticks() const { return ticks_; }

 private:
  // The ranges of one node that a block of the item has yet to pass.
  struct Cursor {
    const AddressRange* next;
    const AddressRange* end;
    Height hollow, size;
  };

  // The leaves are at level 0.
  [[nodiscard]] int level_of(Section node) const {
    return std::countl_zero(static_cast<std::uint32_t>(node)) - std::countl_zero(static_cast<std::uint32_t>(leaves_));
  }
  template <class Visit>
  void for_nodes_above(Section first, Section last, int levels, Visit visit) const;
  void count_askers(const Block& block, Index change);
  void add(const Obstacle& rectangle);

  const Instance& instance_;
  Height grain_;
  Section leaves_;
  // By node. It is taken in all of the node's sections, or in some of them by something not recorded further up.
  RangeLists throughout_;
  RangeLists somewhere_;
  // The blocks not yet taken that the node helps to make up. Only they read `somewhere_`, which is dropped without
  // them.
  std::vector<Index> askers_;
  std::array<Index, 32> askers_by_level_{};
  int asked_levels_;  // no node above these has an asker
  std::vector<Cursor> cursors_;
  Ticks ticks_ = 0;
};

}  // namespace snugfit
