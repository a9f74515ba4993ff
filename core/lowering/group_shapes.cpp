#include "core/lowering/group_shapes.h"

#include <algorithm>
#include <set>

namespace snugfit {
namespace {

using Range = std::pair<Bytes, Bytes>;

// A piece begins or ends.
struct Edge {
  Section section;
  bool begins;
  Range range;
};

// Returns how many ranges it looked at: none is needed after one that reaches the group's top.
std::size_t unite(const std::multiset<Range>& held, Bytes top, std::vector<Range>& united) {
  united.clear();
  std::size_t steps = 0;
  for (const auto& [low, high] : held) {
    ++steps;
    if (united.empty() || low > united.back().second) united.emplace_back(low, high);
    united.back().second = std::max(united.back().second, high);
    if (high == top) break;
  }
  return steps;
}

// Adds the pieces that the edges of one group make up.
void add_outline(Index leader, std::vector<Edge>& edges, const Pieces& given, LoweringLimit& limit, Pieces& merged) {
  std::ranges::sort(edges, {}, &Edge::section);
  Bytes top = 0;
  for (const Edge& edge : edges) top = std::max(top, edge.range.second);
  std::multiset<Range> held;
  std::vector<Range> shape;
  std::vector<Range> next_shape;
  Section since = 0;
  for (std::size_t at = 0; at < edges.size(); ++at) {
    const Edge& edge = edges[at];
    edge.begins ? held.insert(edge.range) : held.erase(held.find(edge.range));
    if (at + 1 < edges.size() && edges[at + 1].section == edge.section) continue;
    limit.spend(unite(held, top, next_shape), merged, given);
    if (next_shape == shape) continue;
    for (const auto& [low, high] : shape) merged.add(leader, {since, edge.section, high}, low);
    shape.swap(next_shape);
    since = edge.section;
  }
}

}  // namespace

Pieces merge_groups(const Problem& problem, const AliasGroups& groups, Pieces pieces) {
  if (problem.aliases.empty() && problem.exclusive.empty()) return pieces;
  const Lists<Index> by_leader(problem.buffers(), [&](auto add) {
    for (Index piece = 0; piece < pieces.size(); ++piece) {
      if (pieces.blocks[piece].width() > 0) add(groups.leader_of(pieces.buffer[piece]), piece);
    }
  });
  Pieces merged;
  merged.sections = pieces.sections;
  merged.blocks.reserve(pieces.blocks.size());
  merged.buffer.reserve(pieces.blocks.size());
  LoweringLimit limit("aliases");
  std::vector<Edge> edges;
  for (Index leader = 0; leader < by_leader.rows(); ++leader) {
    edges.clear();
    for (const Index piece : by_leader[leader]) {
      const Bytes shift = groups.shift_of(pieces.buffer[piece]);
      const Range range{shift + pieces.hollow_of(piece), shift + pieces.blocks[piece].size};
      edges.push_back({pieces.blocks[piece].first, true, range});
      edges.push_back({pieces.blocks[piece].last, false, range});
    }
    if (edges.size() == 2) {
      merged.add(leader, {edges[0].section, edges[1].section, edges[0].range.second}, edges[0].range.first);
    } else {
      add_outline(leader, edges, pieces, limit, merged);
    }
  }
  return merged;
}

bool fill_holes(const Anchors& anchors, Pieces& pieces) {
  Pieces filled;
  filled.sections = pieces.sections;
  for (Index piece = 0; piece < pieces.size(); ++piece) {
    const Index leader = pieces.buffer[piece];
    if (piece > 0 && pieces.buffer[piece - 1] == leader && anchors.pin_of(leader) == kNoOffset &&
        pieces.blocks[piece - 1].first == pieces.blocks[piece].first) {
      filled.blocks.back().size = pieces.blocks[piece].size;
    } else {
      filled.add(leader, pieces.blocks[piece], pieces.hollow_of(piece));
    }
  }
  std::swap(pieces, filled);
  return pieces.size() < filled.size();
}

}  // namespace snugfit
