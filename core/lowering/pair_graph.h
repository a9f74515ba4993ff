// An instance and its reuse penalties, as explicit constraints on the distances between its items.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/lowering/instance.h"
#include "core/lowering/lowering.h"

namespace snugfit {

// The cost of a link that no plan may break.
inline constexpr Cost kHard = -1;

// In place of a cost: above what any plan can pay, and small enough to add to itself.
inline constexpr Cost kNoPlan = kMaxTotalBytes + 1;

// Broken when low < offset - the other's offset < high. Both of its ends list a link, under one number.
struct Link {
  Index other = 0;
  Index number = 0;
  Height low = 0;
  Height high = 0;
  Cost cost = kHard;

  [[nodiscard]] bool broken_at(Height distance) const { return low < distance && distance < high; }
};

struct PairNode {
  Index block = kNone;  // of the instance: the item's first
  Height highest = 0;   // the highest offset within the capacity
  Height alignment = 1;
  Height phase = 0;
  std::vector<Link> links{};

  [[nodiscard]] Height align_up(Height height) const { return round_up(height, alignment, phase); }
  [[nodiscard]] Height align_down(Height height) const { return align_up(height + 1) - alignment; }
};

// Node 0 is the ground, which stays at offset 0 and stands for all that is pinned or reserved.
struct PairGraph {
  std::vector<PairNode> nodes{1};
  Index links = 0;
  Height capacity = 0;

  [[nodiscard]] Index size() const { return static_cast<Index>(nodes.size()); }
  // Calls `visit` once for each link, with the node whose list it is taken from.
  template <class Visit>
  void for_links(Visit visit, Index first = 0) const {
    for (Index node = first; node < size(); ++node) {
      for (const Link& link : nodes[node].links) {
        if (link.other > node) visit(node, link);
      }
    }
  }
  // Of the soft links among the nodes from `first` on.
  [[nodiscard]] Cost cost_of(std::span<const Height> offsets, Index first = 0) const;

  // From offsets by block to offsets by node, and back.
  [[nodiscard]] Offsets by_node(std::span<const Height> by_block) const;
  void write_to(const Instance& instance, std::span<const Height> by_node, Offsets& by_block) const;
};

// The best plan for a graph so far, and a lower bound on the cost of any plan.
struct PairIncumbent {
  Offsets offsets;
  Cost cost = 0;
  Cost bound = 0;
};

struct PairGoal {
  Cost enough = 0;          // a plan that costs no more ends the work
  Cost most = kNoPlan - 1;  // so does a proof that every plan costs more
};

// About how many pairs of blocks share a section.
[[nodiscard]] std::int64_t meetings_in(const Instance& instance);

// A node for each item, and its hard links. Nothing if more than `most_meetings` pairs of blocks share a section.
[[nodiscard]] std::optional<PairGraph> conflict_graph(const Instance& instance, Height capacity,
                                                      std::int64_t most_meetings);

// Adds a soft link for each of the lowering's penalties, and a hard one for each of its restraints.
void add_penalties(PairGraph& graph, const Problem& problem, const Lowered& lowered);

// The independent graphs that have a penalty in them, or an item whose offset, by block, passes the capacity.
[[nodiscard]] std::vector<PairGraph> open_components(PairGraph graph, std::span<const Height> offsets);

}  // namespace snugfit
