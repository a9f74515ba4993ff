// Maximum flow and minimum cut in integers, by Dinic's method, with no recursion and with counted effort.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/effort.h"

namespace snugfit {

class MaxFlow {
 public:
  using Node = std::int32_t;
  using Amount = std::int64_t;
  // A capacity that no cut crosses. The other capacities must add up to less, and every path must pass one of them.
  static constexpr Amount kUnbounded = Amount{1} << 62;

  explicit MaxFlow(Node nodes = 0) : nodes_(nodes) {}
  // Starts a new network in the same memory.
  void reset(Node nodes);
  [[nodiscard]] Node add_node() { return nodes_++; }
  void add_edge(Node from, Node to, Amount capacity) { edges_.push_back({from, to, capacity}); }

  // Once for each network. Returns false if `most` ticks or the interrupt came first; flow() is then still a flow, and
  // so a lower bound on every cut.
  bool solve(Node source, Node sink, Ticks most = std::numeric_limits<Ticks>::max(), const Interrupt& interrupt = {});

  [[nodiscard]] Amount flow() const { return flow_; }
  // Of the minimum cut with the smallest source side, once solve() has returned true.
  [[nodiscard]] bool on_source_side(Node node) const { return level_[node] != kUnreached; }
  [[nodiscard]] Ticks ticks() const { return steps_ * kTicksPerStep; }

 private:
  static constexpr std::int32_t kUnreached = -1;
  static constexpr Ticks kTicksPerStep = 4;

  struct Edge {
    Node from;
    Node to;
    Amount capacity;
  };
  struct Arc {
    Node to;
    std::int32_t reverse;
    Amount room;
  };

  void build_arcs();
  bool find_levels(Node source, Node sink);
  bool push_along_levels(Node source, Node sink, Ticks most);

  Node nodes_;
  std::vector<Edge> edges_;
  std::vector<Arc> arcs_;                // by the node that they leave
  std::vector<std::int32_t> first_arc_;  // by node, and one more
  std::vector<std::int32_t> next_arc_;
  std::vector<std::int32_t> level_;
  std::vector<Node> queue_;
  std::vector<std::int32_t> path_;  // of arcs
  Amount flow_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace snugfit
