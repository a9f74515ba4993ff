#include "core/lowering/pair_graph.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/lowering/sections.h"
#include "core/util/disjoint_sets.h"

namespace snugfit {
namespace {

constexpr Index kGround = 0;

// Addresses that a node holds, measured from its offset.
struct Extent {
  Index node;
  Height low, high;
};

struct Pair {
  Index node, other;  // the first is the higher
  Height low, high;

  [[nodiscard]] auto key() const { return std::tie(node, other, low, high); }
};

Pair pair_of(Extent a, Extent b) {
  if (a.node < b.node) std::swap(a, b);
  return {a.node, b.node, b.low - a.high, b.high - a.low};
}

void link(PairGraph& graph, const Pair& pair, Cost cost) {
  graph.nodes[pair.node].links.push_back({pair.other, graph.links, pair.low, pair.high, cost});
  graph.nodes[pair.other].links.push_back({pair.node, graph.links++, -pair.high, -pair.low, cost});
}

std::optional<std::vector<Pair>> list_conflicts(const Instance& instance, std::span<const Index> node_of,
                                                std::int64_t most_meetings) {
  const std::vector<Index> first_block = first_blocks(instance);
  std::vector<Pair> pairs;
  const auto extent = [&](Index b) { return Extent{node_of[b], instance.hollow_of(b), instance.blocks[b].size}; };
  for (Index b = 0; b < instance.size(); ++b) {
    const Block& block = instance.blocks[b];
    for (Index other = b + 1; other < first_block[block.last]; ++other) {
      if (node_of[other] != node_of[b]) pairs.push_back(pair_of(extent(b), extent(other)));
    }
    for (const auto& [first, last, low, high] : instance.obstacles) {
      if (first < block.last && block.first < last) pairs.push_back(pair_of(extent(b), {kGround, low, high}));
    }
    if (instance.head_of(b) > 0) pairs.push_back(pair_of(extent(b), {kGround, 0, instance.head_of(b) + extent(b).low}));
    if (std::ssize(pairs) > most_meetings) return std::nullopt;
  }
  return pairs;
}

// Two nodes need one link for each run of distances at which they collide.
void merge_overlapping(std::vector<Pair>& pairs) {
  std::ranges::sort(pairs, {}, &Pair::key);
  std::size_t kept = 0;
  for (const Pair& pair : pairs) {
    Pair& last = pairs[std::max<std::size_t>(kept, 1) - 1];
    if (kept > 0 && last.node == pair.node && last.other == pair.other && pair.low < last.high) {
      last.high = std::max(last.high, pair.high);
    } else {
      pairs[kept++] = pair;
    }
  }
  pairs.resize(kept);
}

}  // namespace

Cost PairGraph::cost_of(std::span<const Height> offsets, Index first) const {
  Cost cost = 0;
  const auto add = [&](Index node, const Link& link) {
    if (link.cost != kHard && link.broken_at(offsets[node] - offsets[link.other])) cost += link.cost;
  };
  for_links(add, first);
  return cost;
}

Offsets PairGraph::by_node(std::span<const Height> by_block) const {
  Offsets offsets(size());
  for (Index node = 1; node < size(); ++node) offsets[node] = by_block[nodes[node].block];
  return offsets;
}

void PairGraph::write_to(const Instance& instance, std::span<const Height> by_node, Offsets& by_block) const {
  for (Index node = 1; node < size(); ++node) {
    instance.for_item(nodes[node].block, [&](Index b) { by_block[b] = by_node[node]; });
  }
}

std::int64_t meetings_in(const Instance& instance) {
  const std::vector<Index> first_block = first_blocks(instance);
  std::int64_t meetings = std::ssize(instance.obstacles) * instance.size() / 64;
  for (Index b = 0; b < instance.size(); ++b) meetings += first_block[instance.blocks[b].last] - b;
  return meetings;
}

std::optional<PairGraph> conflict_graph(const Instance& instance, Height capacity, std::int64_t most_meetings) {
  if (instance.size() > most_meetings || meetings_in(instance) > most_meetings) return std::nullopt;
  PairGraph graph;
  graph.capacity = capacity;
  std::vector<Index> node_of(instance.size(), kNone);
  for (Index b = 0; b < instance.size(); ++b) {
    if (node_of[b] != kNone) continue;
    Height reach = 0;
    instance.for_item(b, [&](Index member) {
      node_of[member] = graph.size();
      reach = std::max(reach, instance.blocks[member].size);
    });
    graph.nodes.push_back({b, capacity - reach, instance.alignment_of(b), instance.phase_of(b)});
  }
  std::optional<std::vector<Pair>> pairs = list_conflicts(instance, node_of, most_meetings);
  if (!pairs) return std::nullopt;
  if (!instance.sibling.empty() || !instance.obstacles.empty()) merge_overlapping(*pairs);
  for (const Pair& pair : *pairs) link(graph, pair, kHard);
  return graph;
}

void add_penalties(PairGraph& graph, const Problem& problem, const Lowered& lowered) {
  std::vector<Index> node_of_leader(problem.buffers(), kGround);
  for (Index node = 1; node < graph.size(); ++node) node_of_leader[lowered.buffer_of[graph.nodes[node].block]] = node;
  const auto extent = [&](std::size_t buffer) {
    const Index leader = lowered.groups.leader_of(buffer);
    const Bytes low = std::max<Bytes>(lowered.anchors.pin_of(leader), 0) + lowered.groups.shift_of(buffer);
    return Extent{node_of_leader[leader], low / lowered.unit, (low + problem.size[buffer]) / lowered.unit};
  };
  for (const auto [a, b, cost] : lowered.penalties) link(graph, pair_of(extent(a), extent(b)), cost);
  for (const auto& [a, b, forbidden] : lowered.restraints) {
    // The first as a point, and the second as the range that it must stay out of.
    const Extent point{extent(a).node, extent(a).low, extent(a).low};
    const Extent range{extent(b).node, extent(b).low + forbidden.low / lowered.unit,
                       extent(b).low + forbidden.high / lowered.unit};
    if (point.node != range.node) link(graph, pair_of(point, range), kHard);
  }
}

std::vector<PairGraph> open_components(PairGraph graph, std::span<const Height> offsets) {
  DisjointSets sets(graph.size());
  graph.for_links([&](Index node, const Link& link) { sets.join(node, link.other); }, 1);
  std::vector<PairGraph> components;
  std::vector<Index> component_of_set(graph.size(), kNone);
  const auto component_of = [&](Index node) -> Index& { return component_of_set[sets.find(node)]; };
  for (Index node = 1; node < graph.size(); ++node) {
    const PairNode& own = graph.nodes[node];
    const auto is_soft = [](const Link& link) { return link.cost != kHard; };
    if (component_of(node) != kNone ||
        (offsets[own.block] <= own.highest && std::ranges::none_of(own.links, is_soft))) {
      continue;
    }
    component_of(node) = static_cast<Index>(components.size());
    components.emplace_back().capacity = graph.capacity;
  }

  std::vector<Index> new_node(graph.size(), kGround);
  for (Index node = 1; node < graph.size(); ++node) {
    if (component_of(node) == kNone) continue;
    PairGraph& component = components[component_of(node)];
    new_node[node] = component.size();
    const std::vector<Link> links = std::exchange(graph.nodes[node].links, {});
    component.nodes.emplace_back(graph.nodes[node]).links.reserve(links.size());
    for (const Link& old : links) {
      if (old.other < node) link(component, {new_node[node], new_node[old.other], old.low, old.high}, old.cost);
    }
  }
  return components;
}

}  // namespace snugfit
