#include "cpu/greedy/occupancy.h"

#include <algorithm>
#include <bit>

#include "core/lowering/bounds.h"
#include "core/lowering/range_max.h"

namespace snugfit {
namespace {

// Returns the effort.
Ticks merge_into(std::vector<AddressRange>& ranges, Height low, Height high) {
  const auto first = std::ranges::lower_bound(ranges, low, {}, &AddressRange::high);
  auto last = first;
  while (last != ranges.end() && last->low <= high) ++last;
  const Ticks moved = last - first == 1 ? 0 : ranges.end() - last;
  if (first == last) {
    ranges.insert(first, {low, high});
  } else {
    *first = {std::min(first->low, low), std::max(std::prev(last)->high, high)};
    ranges.erase(first + 1, last);
  }
  return 30 + moved / 4;
}

// The first range that ends above `height`, which is usually near.
const AddressRange* gallop(const AddressRange* next, const AddressRange* end, Height height) {
  std::ptrdiff_t step = 1;
  for (; step <= end - next && next[step - 1].high <= height; step *= 2) next += step;
  return std::ranges::upper_bound(next, next + std::min(step - 1, end - next), height, {}, &AddressRange::high);
}

}  // namespace

Occupancy::Occupancy(const Instance& instance)
    : instance_(instance),
      grain_(grain_of(instance)),
      leaves_(static_cast<Section>(std::bit_ceil(static_cast<std::uint32_t>(instance.sections)))),
      widest_(instance.sections),
      nodes_(static_cast<std::size_t>(leaves_) + instance.sections) {
  for (const Obstacle& obstacle : instance.obstacles) add(obstacle);
}

// Visits the nodes that make up the span, and then those up to `widest` that hold only some of it.
template <class Inside, class Above>
void Occupancy::for_span(Section first, Section last, Section widest, Inside inside, Above above) {
  for_nodes(leaves_, first, last, inside);
  first += leaves_;
  last += leaves_;
  for (int level = 1; (widest >> level) > 0; ++level) {
    const bool ragged_start = (first >> level << level) != first;
    if (ragged_start) above(first >> level);
    if ((last >> level << level) != last && (!ragged_start || (last >> level) != (first >> level)))
      above(last >> level);
  }
}

void Occupancy::add(const Obstacle& rectangle) {
  // Padding that nothing can use is taken too, so that neighbours merge into one range.
  const Height high = round_up(rectangle.high, grain_);
  const auto somewhere = [&](Section node) { ticks_ += merge_into(nodes_[node].somewhere, rectangle.low, high); };
  const auto throughout = [&](Section node) {
    somewhere(node);
    if (node < leaves_) ticks_ += merge_into(nodes_[node].throughout, rectangle.low, high);
  };
  for_span(rectangle.first, rectangle.last, widest_, throughout, somewhere);
}

void Occupancy::take(Index block, Height offset) {
  instance_.for_item(block, [&](Index member) { add(instance_.rectangle_of(member, offset)); });
}

Height Occupancy::lowest_free(Index block, Height from) {
  cursors_.clear();
  instance_.for_item(block, [&](Index member) {
    const Block& shape = instance_.blocks[member];
    const auto follow = [&](const Ranges& ranges) {
      if (ranges.empty()) return;
      cursors_.push_back({ranges.data(), ranges.data() + ranges.size(), instance_.hollow_of(member), shape.size});
    };
    for_span(
        shape.first, shape.last, leaves_, [&](Section node) { follow(nodes_[node].somewhere); },
        [&](Section node) { follow(nodes_[node].throughout); });
  });
  Height offset = instance_.align_up(block, from);
  Ticks ticks = 50;
  for (std::size_t at = 0, satisfied = 0; satisfied < cursors_.size(); at = at + 1 == cursors_.size() ? 0 : at + 1) {
    Cursor& cursor = cursors_[at];
    ++satisfied;
    ticks += 10;
    cursor.next = gallop(cursor.next, cursor.end, offset + cursor.hollow);
    for (; cursor.next != cursor.end && cursor.next->low < offset + cursor.size; ++cursor.next) {
      offset = std::max(offset, instance_.align_up(block, cursor.next->high - cursor.hollow));
      satisfied = 1;
      ++ticks;
    }
  }
  ticks_ += ticks;
  return offset;
}

}  // namespace snugfit
