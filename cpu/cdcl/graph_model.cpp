#include "cpu/cdcl/graph_model.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/tuning.h"

namespace snugfit::cdcl {

GraphModel::GraphModel(Solver& solver, const PairGraph& graph, const Instance& instance, Literals present)
    : solver_(solver), present_(std::move(present)), peak_(solver.add_integer(0, graph.capacity)), offsets_{kZero} {
  const bool with_loads = !present_.empty();
  present_.resize(graph.size(), kTrue);
  for (Index index = 1; index < graph.size(); ++index) {
    const PairNode& node = graph.nodes[index];
    offsets_.push_back(solver.add_integer(node.phase, std::max(node.highest, node.phase), node.alignment));
    solver.require_difference(present_[index], offsets_[index], graph.capacity - node.highest, peak_);
  }
  graph.for_links([&](Index node, const Link& link) { add_link(node, link); });
  add_sections(graph, instance, with_loads);
}

void GraphModel::add_link(Index node, const Link& link) {
  const Literal ours = present_[node];
  const Literal theirs = present_[link.other];
  const bool either_or = link.cost == kHard && solver_.holds(ours) && solver_.holds(theirs);
  const Literal above = solver_.add_choice();
  const Literal below = either_or ? ~above : solver_.add_choice();
  solver_.require_difference(above, offsets_[link.other], link.high, offsets_[node]);
  solver_.require_difference(below, offsets_[node], -link.low, offsets_[link.other]);
  orders_.push_back({node, link.other, link, above, below});
  if (either_or) return;

  // An order holds exactly when both nodes are present and no penalty is paid. That removes redundant solutions.
  Literals excuses{~ours, ~theirs};
  if (link.cost != kHard) {
    excuses.push_back(solver_.add_choice());
    penalties_.push_back({link.cost, excuses.back().side});
  }
  solver_.require_any({~above, ~below});
  for (const Literal excuse : excuses) {
    for (const Literal order : {above, below}) solver_.require_any({~order, ~excuse});
  }
  excuses.insert(excuses.end(), {above, below});
  solver_.require_any(std::move(excuses));
}

void GraphModel::add_load(std::span<const Held> clique) {
  std::map<Side, Value> sizes;
  for (const auto [node, low, high] : clique)
    sizes[solver_.holds(present_[node]) ? kZero : present_[node].side] += high - low;
  std::vector<Summand> load{{1, negated(peak_)}};
  for (const auto& [side, size] : sizes) {
    if (side != kZero) load.push_back({size, side});
  }
  solver_.require_sum(std::move(load), -sizes[kZero]);
}

// Disjoint ranges contain disjoint sets of grid points. So each range whose alignment fixes its place on the grid can
// be rounded up to grid points at both ends, and the stack then counts its padding.
void GraphModel::add_stack(const PairGraph& graph, std::span<const Held> clique, Grid grid) {
  std::vector<Slab> slabs;
  bool is_padded = false;
  for (const auto [node, low, high] : clique) {
    const PairNode& own = graph.nodes[node];
    if (node > 0 && own.alignment % grid.step != 0) continue;
    const auto snap = [&](Height within) { return round_up(own.phase + within, grid.step, grid.phase) - own.phase; };
    if (snap(low) < snap(high)) slabs.push_back({offsets_[node], snap(low), snap(high), present_[node]});
    is_padded = is_padded || snap(high) - snap(low) > high - low;
  }
  if (slabs.size() > 2 && (is_padded || grid.step == 1)) solver_.require_stack(std::move(slabs));
}

void GraphModel::add_sections(const PairGraph& graph, const Instance& instance, bool with_loads) {
  // Every maximal clique lies in a section where one of the graph's blocks starts.
  std::map<Section, std::vector<Held>> cliques;
  const auto for_blocks = [&](auto visit) {
    for (Index node = 1; node < graph.size(); ++node) {
      instance.for_item(graph.nodes[node].block, [&](Index block) { visit(node, instance.rectangle_of(block, 0)); });
    }
  };
  const auto add = [&](Index node, const Obstacle& held) {
    for (auto clique = cliques.lower_bound(held.first); clique != cliques.end() && clique->first < held.last;
         ++clique) {
      clique->second.push_back({node, held.low, held.high});
    }
  };
  for_blocks([&](Index, const Obstacle& held) { cliques[held.first]; });
  for_blocks(add);
  for (const Obstacle& obstacle : instance.obstacles) add(0, obstacle);
  for (const auto& [section, clique] : cliques) {
    if (with_loads) add_load(clique);
    std::vector<Grid> grids{{1, 0}};
    for (const Held& held : clique) {
      const Grid own{graph.nodes[held.node].alignment, graph.nodes[held.node].phase};
      if (grids.size() < tuning::kCdclMostGrids && std::ranges::count(grids, own) == 0) grids.push_back(own);
    }
    for (const Grid grid : grids) add_stack(graph, clique, grid);
  }
}

void GraphModel::suggest(std::span<const Height> offsets) {
  for (const auto& [node, other, link, above, below] : orders_) {
    const bool is_above = offsets[node] - offsets[other] > std::midpoint(link.low, link.high);
    solver_.prefer(is_above ? ~below : ~above);
    solver_.prefer(is_above ? above : below);
  }
}

Offsets GraphModel::offsets() const {
  Offsets offsets;
  for (const Side offset : offsets_) offsets.push_back(solver_.value(offset));
  return offsets;
}

}  // namespace snugfit::cdcl
