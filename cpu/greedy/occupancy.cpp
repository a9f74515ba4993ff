#include "cpu/greedy/occupancy.h"

#include <algorithm>
#include <bit>

#include "core/lowering/bounds.h"
#include "core/lowering/range_max.h"

namespace snugfit {
namespace {

constexpr Ticks kTicksPerSkip = 5;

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
      throughout_(leaves_),
      somewhere_(static_cast<std::size_t>(leaves_) + instance.sections),
      askers_(static_cast<std::size_t>(leaves_) + instance.sections),
      asked_levels_(level_of(1) + 1) {
  for (const Block& block : instance.blocks) count_askers(block, 1);
  for (const Obstacle& obstacle : instance.obstacles) add(obstacle);
}

// Visits the nodes in the lowest `levels` that hold only some of the span.
template <class Visit>
void Occupancy::for_nodes_above(Section first, Section last, int levels, Visit visit) const {
  first += leaves_;
  last += leaves_;
  for (int level = 1; level < levels; ++level) {
    const bool ragged_start = (first >> level << level) != first;
    if (ragged_start) visit(first >> level);
    if ((last >> level << level) != last && (!ragged_start || (last >> level) != (first >> level)))
      visit(last >> level);
  }
}

void Occupancy::count_askers(const Block& block, Index change) {
  for_nodes(leaves_, block.first, block.last, [&](Section node) {
    askers_by_level_[level_of(node)] += change;
    askers_[node] += change;
    if (askers_[node] == 0) somewhere_.clear(node);
  });
}

void Occupancy::add(const Obstacle& rectangle) {
  // Padding that nothing can use is taken too, so that neighbours merge into one range.
  const AddressRange range{rectangle.low, round_up(rectangle.high, grain_)};
  const auto somewhere = [&](Section node) {
    ticks_ += askers_[node] > 0 ? somewhere_.add(node, range) : kTicksPerSkip;
  };
  for_nodes(leaves_, rectangle.first, rectangle.last, [&](Section node) {
    somewhere(node);
    if (node < leaves_) ticks_ += throughout_.add(node, range);
  });
  while (asked_levels_ > 0 && askers_by_level_[asked_levels_ - 1] == 0) --asked_levels_;
  for_nodes_above(rectangle.first, rectangle.last, asked_levels_, somewhere);
}

void Occupancy::take(Index block, Height offset) {
  instance_.for_item(block, [&](Index member) {
    count_askers(instance_.blocks[member], -1);
    add(instance_.rectangle_of(member, offset));
  });
}

Height Occupancy::lowest_free(Index block, Height from) {
  cursors_.clear();
  instance_.for_item(block, [&](Index member) {
    const Block& shape = instance_.blocks[member];
    const auto follow = [&](std::span<const AddressRange> ranges) {
      if (ranges.empty()) return;
      cursors_.push_back({ranges.data(), ranges.data() + ranges.size(), instance_.hollow_of(member), shape.size});
    };
    for_nodes(leaves_, shape.first, shape.last, [&](Section node) { follow(somewhere_[node]); });
    for_nodes_above(shape.first, shape.last, level_of(1) + 1, [&](Section node) { follow(throughout_[node]); });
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
