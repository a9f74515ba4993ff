#include "solver/constraints/conflicts.h"

#include <algorithm>

#include "core/lowering/sections.h"

namespace snugfit {
namespace {

Pieces in_order(const Pieces& pieces) {
  Pieces sorted;
  sorted.sections = pieces.sections;
  for (const Index piece : instance_order(pieces.blocks, pieces.sections))
    sorted.add(pieces.buffer[piece], pieces.blocks[piece], pieces.hollow_of(piece));
  return sorted;
}

Instance instance_of(const Pieces& pieces) {
  Instance instance;
  instance.sections = pieces.sections;
  instance.blocks = pieces.blocks;
  if (instance.blocks.empty()) instance.blocks.push_back({0, ++instance.sections, 1});  // a table is never empty
  return instance;
}

}  // namespace

Conflicts::Conflicts(const Problem& problem, const Lowered& lowered)
    : problem_(problem),
      lowered_(lowered),
      permissions_(problem),
      pieces_(in_order(cut_into_pieces(problem))),
      table_(instance_of(pieces_)),
      pieces_of_(pieces_by_buffer(problem.buffers(), pieces_)),
      separated_(problem.buffers(),
                 [&](auto add) {
                   for (const auto [a, b] : problem.separations) {
                     add(a, static_cast<Index>(b));
                     add(b, static_cast<Index>(a));
                   }
                 }),
      members_(problem.buffers(),
               [&](auto add) {
                 for (Index buffer = 0; buffer < std::ssize(problem.size); ++buffer)
                   add(lowered.groups.leader_of(buffer), buffer);
               }),
      is_exclusive_(problem.buffers()),
      items_(problem.buffers()) {
  for (const std::size_t buffer : problem.exclusive) is_exclusive_[buffer] = true;
  const Anchors& anchors = lowered.anchors;
  for (Index leader = 0; leader < std::ssize(items_); ++leader) {
    if (members_[leader].empty()) continue;
    Item& item = items_[leader];
    item.alignment = std::max(anchors.alignment.empty() ? 1 : anchors.alignment[leader], unit());
    item.phase = anchors.phase_of(leader);
    item.pin = anchors.pin_of(leader);
    item.hull.first = pieces_.sections;
    for (const Index member : members_[leader]) {
      item.extent = std::max(item.extent, lowered.groups.shift_of(member) + problem.size[member]);
      item.neighbours += std::ssize(separated_[member]);
      for (const Index at : pieces_of_[member]) {
        const Piece& piece = table_.pieces[at];
        const Checkpoint* const checkpoint = &table_.checkpoints[piece.checkpoint];
        item.hull.include(pieces_.blocks[at].first, pieces_.blocks[at].last);
        item.base_weight = std::min(item.base_weight + piece.base_weight, kHeaviestBase);
        item.neighbours += piece.reach - checkpoint[0].piece + checkpoint[1].live_begin - checkpoint[0].live_begin;
      }
    }
    if (item.pin == kNoOffset) movable_.push_back(leader);
  }
}

Ticks Conflicts::building_cost() const {
  return Ticks{200} * (std::ssize(items_) + pieces_.size()) + 8 * std::ssize(problem_.separations);
}

Ticks Conflicts::list_barriers(Index leader, std::span<const Bytes> offsets, std::vector<Barrier>& barriers) const {
  const AliasGroups& groups = lowered_.groups;
  const std::vector<Bytes>& size = problem_.size;
  barriers.clear();
  Ticks ticks = 2 * items_[leader].neighbours;
  for (const Index member : members_[leader]) {
    if (size[member] == 0) continue;
    const Bytes shift = groups.shift_of(member);
    const auto is_in_the_way = [&](std::size_t other) {
      return groups.leader_of(other) != leader && offsets[groups.leader_of(other)] != kWaiting;
    };
    const auto bar = [&](std::size_t other, Distances forbidden) {
      const Index theirs = groups.leader_of(other);
      const Bytes level = offsets[theirs] + groups.shift_of(other) - shift;
      barriers.push_back(
          {level + forbidden.low + 1, level + forbidden.high, items_[theirs].pin == kNoOffset ? theirs : kNone});
    };
    const auto bar_whole = [&](std::size_t other) {
      if (size[other] > 0 && is_in_the_way(other)) bar(other, {-size[member], size[other]});
    };
    for (const Index piece : pieces_of_[member]) {
      for_conflicts(table_.view(), piece, 0, 1, [&](Index met) {
        const Index other = pieces_.buffer[met];
        if (!is_in_the_way(other) || permissions_.exempts(member, other)) return;
        permissions_.for_forbidden(member, other, pieces_.overlapping(piece, met),
                                   [&](Distances forbidden) { bar(other, forbidden); });
      });
    }
    std::ranges::for_each(separated_[member], bar_whole);
    std::ranges::for_each(problem_.exclusive, bar_whole);
    for (std::size_t other = 0; is_exclusive_[member] && other < size.size(); ++other) bar_whole(other);
    for (const auto [begin, end] : problem_.pool(0).reserved)
      barriers.push_back({begin - shift - size[member] + 1, end - shift, kNone});
    ticks += std::ssize(problem_.exclusive);
  }
  return ticks + 4 * std::ssize(barriers);
}

std::vector<Bytes> Conflicts::pins() const {
  static_assert(kNoOffset == kWaiting);
  std::vector<Bytes> offsets(items_.size());
  std::ranges::transform(items_, offsets.begin(), &Item::pin);
  return offsets;
}

std::vector<Bytes> Conflicts::by_leader(std::vector<Bytes> plan) const {
  for (std::size_t buffer = 0; buffer < plan.size(); ++buffer) plan[buffer] -= lowered_.groups.shift_of(buffer);
  return plan;
}

std::vector<Bytes> Conflicts::by_buffer(std::vector<Bytes> offsets) const {
  lowered_.groups.spread_offsets(offsets);
  return offsets;
}

Bytes Conflicts::peak_of(std::span<const Bytes> offsets) const {
  Bytes peak = fixed_peak();
  for (const Index leader : movable_) peak = std::max(peak, offsets[leader] + items_[leader].extent);
  return peak;
}

}  // namespace snugfit
