// The exact searches for a pair graph. Each improves the incumbent, and raises its bound to its cost if it finishes.
#pragma once

#include <vector>

#include "core/effort.h"
#include "core/lowering/pair_graph.h"
#include "cpu/cdcl/graph_model.h"

namespace snugfit {

// CDCL decides of each link whether one node lies above the other, or below it, or the penalty is paid. It is asked for
// a cheaper plan until there is none. It learns only consequences of the constraints, so that refutation is a proof.
class PairCdcl {
 public:
  PairCdcl(const PairGraph& graph, const Instance& instance);

  // Carries on from the last call, whose `goal.most` was no lower. Returns the effort.
  Ticks run(PairIncumbent& incumbent, const PairGoal& goal, Ticks effort, const Interrupt& interrupt);

 private:
  const PairGraph& graph_;
  cdcl::Solver learner_;
  cdcl::GraphModel model_;
  cdcl::Side cost_;
  Cost most_ = kNoPlan;
};

// Branches on a node's offset, where each has few that matter.
//
// Any plan can be lowered, at no cost, until each node rests on the ground or on a node that it is linked to, so only
// sums along links matter. The last nodes are solved first, and then ever more of them; the least cost among the nodes
// not yet placed is then known, and bounds the search ("Russian dolls", by Verfaillie, Lemaitre and Schiex).
class RussianDolls {
 public:
  explicit RussianDolls(const PairGraph& graph);

  // Whether the offsets that matter are few enough.
  [[nodiscard]] bool applies() const { return !offsets_.empty(); }
  // Carries on with the doll that the last call could not finish. Returns the effort.
  Ticks run(PairIncumbent& incumbent, Ticks effort, const Interrupt& interrupt);

 private:
  bool list_offsets();
  void charge(Index node, int sign);
  bool descend(Index node, Cost paid);

  const PairGraph& graph_;
  std::vector<std::vector<Height>> offsets_;  // by node, rising
  std::vector<std::vector<Cost>> prices_;     // likewise: what each would pay to the nodes placed so far
  std::vector<std::vector<Index>> broken_;    // likewise: how many hard links each would break
  std::vector<Cost> cheapest_;                // by node
  std::vector<Cost> least_from_;              // by node: the least cost among the nodes from it on
  Index doll_;                                // the first node of the smallest doll not yet solved
  Offsets placed_;
  Offsets best_;
  Cost best_cost_ = 0;
  Ticks ticks_ = 0;
  Ticks effort_ = 0;
  const Interrupt* interrupt_ = nullptr;
};

}  // namespace snugfit
