// The addresses taken over time, on a segment tree of merged ranges. It finds free space with no conflict graph.
#pragma once

#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"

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
  void take(Index block, Height offset);
  // Promises that no block wider than this will be asked about, which spares take() the upper levels of the tree.
  void narrow_to(Section width) { widest_ = width; }

  [[nodiscard]] Ticks ticks() const { return ticks_; }

 private:
  using Ranges = std::vector<AddressRange>;  // sorted and disjoint
  struct Node {
    Ranges throughout;  // taken in all of the node's sections
    Ranges somewhere;   // taken in some of them, by something not recorded further up
  };
  // The ranges of one node that a block of the item has yet to pass.
  struct Cursor {
    const AddressRange* next;
    const AddressRange* end;
    Height hollow, size;
  };

  template <class Inside, class Above>
  void for_span(Section first, Section last, Section widest, Inside inside, Above above);
  void add(const Obstacle& rectangle);

  const Instance& instance_;
  Height grain_;
  Section leaves_;
  Section widest_;
  std::vector<Node> nodes_;
  std::vector<Cursor> cursors_;
  Ticks ticks_ = 0;
};

}  // namespace snugfit
