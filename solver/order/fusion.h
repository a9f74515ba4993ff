// Fuses steps that some best order runs back to back, which leaves far fewer orders to search.
//
// A step that cannot add to the live bytes goes straight after its only predecessor, and one that cannot lower them
// straight before its only successor, if that neighbour's load is sure to be the higher. These are the rules by which
// J. W. H. Liu merges the hills and valleys of a tree's traversal, widened to inputs that have several readers.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

class Fusion {
 public:
  // Stops early, with less fused, after about `effort`.
  Fusion(const LoadGraph& graph, Ticks effort, const Interrupt& interrupt);

  // Its least peak is that of the whole graph.
  [[nodiscard]] const LoadGraph& graph() const { return graph_; }
  // An order of the fused steps that peaks no higher, and back to one with the same peak.
  [[nodiscard]] Order fused(const Order& order) const;
  [[nodiscard]] Order unfused(const Order& order) const;
  [[nodiscard]] Ticks ticks() const { return ticks_; }

 private:
  void fuse(const std::vector<Index>& anchors);

  LoadGraph graph_;
  Lists<Index> members_;       // by fused step, in order
  std::vector<Index> anchor_;  // by fused step: the member that has its load
  Ticks ticks_ = 0;
};

}  // namespace snugfit::order
