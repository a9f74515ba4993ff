#include "learning/graph_model.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace snugfit::learning {

GraphModel::GraphModel(Learner& learner, const PairGraph& graph, const Instance& instance, Literals present)
    : learner_(learner), present_(std::move(present)), peak_(learner.add_integer(0, graph.capacity)), offsets_{kZero} {
  const bool with_loads = !present_.empty();
  present_.resize(graph.size(), kTrue);
  for (Index index = 1; index < graph.size(); ++index) {
    const PairNode& node = graph.nodes[index];
    offsets_.push_back(learner.add_integer(node.phase, std::max(node.highest, node.phase), node.alignment));
    learner.require_difference(present_[index], offsets_[index], graph.capacity - node.highest, peak_);
  }
  graph.for_links([&](Index node, const Link& link) { add_link(node, link); });
  add_sections(graph, instance, with_loads);
}

void GraphModel::add_link(Index node, const Link& link) {
  const Literal ours = present_[node];
  const Literal theirs = present_[link.other];
  const bool either_or = link.cost == kHard && learner_.holds(ours) && learner_.holds(theirs);
  const Literal above = learner_.add_choice();
  const Literal below = either_or ? ~above : learner_.add_choice();
  learner_.require_difference(above, offsets_[link.other], link.high, offsets_[node]);
  learner_.require_difference(below, offsets_[node], -link.low, offsets_[link.other]);
  orders_.push_back({node, link.other, link, above, below});
  if (either_or) return;

  // So that one plan is one solution: an order holds only between nodes that are here, and then nothing is paid.
  Literals excuses{~ours, ~theirs};
  if (link.cost != kHard) {
    excuses.push_back(learner_.add_choice());
    penalties_.push_back({link.cost, excuses.back().side});
  }
  learner_.require_any({~above, ~below});
  for (const Literal excuse : excuses) {
    for (const Literal order : {above, below}) learner_.require_any({~order, ~excuse});
  }
  excuses.insert(excuses.end(), {above, below});
  learner_.require_any(std::move(excuses));
}

void GraphModel::add_load(std::span<const Slab> slabs) {
  std::map<Side, Value> sizes;
  for (const Slab& slab : slabs)
    sizes[learner_.holds(slab.present) ? kZero : slab.present.side] += slab.high - slab.low;
  std::vector<Summand> load{{1, negated(peak_)}};
  for (const auto& [side, size] : sizes) {
    if (side != kZero) load.push_back({size, side});
  }
  learner_.require_sum(std::move(load), -sizes[kZero]);
}

void GraphModel::add_sections(const PairGraph& graph, const Instance& instance, bool with_loads) {
  // Only a section in which one of the graph's blocks starts can have a set that no other has.
  std::map<Section, std::vector<Slab>> crowds;
  const auto for_blocks = [&](auto visit) {
    for (Index node = 1; node < graph.size(); ++node) {
      instance.for_item(graph.nodes[node].block, [&](Index block) { visit(node, instance.rectangle_of(block, 0)); });
    }
  };
  const auto add = [&](Index node, const Obstacle& held) {
    for (auto crowd = crowds.lower_bound(held.first); crowd != crowds.end() && crowd->first < held.last; ++crowd) {
      crowd->second.push_back({offsets_[node], held.low, held.high, present_[node]});
    }
  };
  for_blocks([&](Index, const Obstacle& held) { crowds[held.first]; });
  for_blocks(add);
  for (const Obstacle& obstacle : instance.obstacles) add(0, obstacle);
  for (auto& [section, slabs] : crowds) {
    if (with_loads) add_load(slabs);
    if (slabs.size() > 2) learner_.require_stack(std::move(slabs));
  }
}

void GraphModel::suggest(std::span<const Height> offsets) {
  for (const auto& [node, other, link, above, below] : orders_) {
    const bool is_above = offsets[node] - offsets[other] > std::midpoint(link.low, link.high);
    learner_.prefer(is_above ? ~below : ~above);
    learner_.prefer(is_above ? above : below);
  }
}

Offsets GraphModel::offsets() const {
  Offsets offsets;
  for (const Side offset : offsets_) offsets.push_back(learner_.value(offset));
  return offsets;
}

}  // namespace snugfit::learning
