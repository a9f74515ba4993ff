#include "partition/extract.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/lowering/sections.h"
#include "core/util/gather.h"

namespace snugfit {
namespace {

std::vector<Index> gather_siblings(const Instance& whole, std::span<const Index> members) {
  std::vector<std::pair<Index, Index>> positions;
  for (Index at = 0; at < std::ssize(members); ++at) {
    if (whole.sibling_of(members[at]) != members[at]) positions.emplace_back(members[at], at);
  }
  if (positions.empty()) return {};
  std::ranges::sort(positions);
  std::vector<Index> sibling(members.size());
  for (Index at = 0; at < std::ssize(members); ++at) {
    const Index next = whole.sibling[members[at]];
    sibling[at] = next == members[at] ? at : std::ranges::lower_bound(positions, std::pair(next, 0))->second;
  }
  return sibling;
}

}  // namespace

Instance extract(const Instance& whole, std::span<const Index> members) {
  Instance some;
  some.blocks = gather_column(whole.blocks, members);
  some.sibling = gather_siblings(whole, members);
  for (const auto column :
       {&Instance::hollow, &Instance::alignment, &Instance::phase, &Instance::head, &Instance::hint}) {
    some.*column = gather_column(whole.*column, members);
  }
  some.drop_idle_columns();
  return some;
}

Offsets Subinstance::gather(const Offsets& whole) const { return gather_column(whole, origin); }

void Subinstance::scatter(const Offsets& own, Offsets& whole) const {
  for (std::size_t b = 0; b < origin.size(); ++b) whole[origin[b]] = own[b];
}

Subinstance restrict_to(const Instance& whole, std::span<const Index> members, std::vector<Obstacle> obstacles) {
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> ends;
  const auto add = [&](const auto& span) {
    starts.push_back(span.first);
    ends.push_back(span.last);
  };
  for (const Index member : members) add(whole.blocks[member]);
  std::ranges::for_each(obstacles, add);
  std::vector<Block> squeezed(starts.size());
  const Section sections = squeeze(starts, ends, squeezed);

  // Blocks that the squeeze makes equally wide keep their true order of width, so the longest-lived stack lowest.
  std::vector<Index> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index at) {
    return std::tuple(squeezed[at].first, -squeezed[at].last, -whole.blocks[members[at]].width(), at);
  });
  Subinstance some;
  for (const Index at : order) some.origin.push_back(members[at]);
  some.instance = extract(whole, some.origin);
  some.instance.sections = sections;
  const auto move_to = [](auto& span, const Block& sections_of) {
    span.first = sections_of.first;
    span.last = sections_of.last;
  };
  for (std::size_t b = 0; b < order.size(); ++b) move_to(some.instance.blocks[b], squeezed[order[b]]);
  for (std::size_t o = 0; o < obstacles.size(); ++o) move_to(obstacles[o], squeezed[members.size() + o]);
  some.instance.obstacles = std::move(obstacles);
  return some;
}

}  // namespace snugfit
