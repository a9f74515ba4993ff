// Encodes a pair graph for the CDCL solver: an offset per node, and per link a choice of which end lies above the
// other. This is the disjunctive model of job-shop scheduling, with addresses in place of time. Each clique also gets a
// stack, which the links imply, so it prunes sooner and removes no plan.
#pragma once

#include <span>
#include <vector>

#include "core/lowering/pair_graph.h"
#include "cpu/cdcl/solver.h"

namespace snugfit::cdcl {

class GraphModel {
 public:
  // The graph is of all or part of the instance. `present` has, for each node, whether it is in this pool; if it is
  // empty, all are. Otherwise the peak counts the obstacles too.
  GraphModel(Solver& solver, const PairGraph& graph, const Instance& instance, Literals present = {});

  [[nodiscard]] Side peak() const { return peak_; }
  // Their sum is no less than the cost of the soft links that are broken.
  [[nodiscard]] const std::vector<Summand>& penalties() const { return penalties_; }

  // The search looks near these offsets first. They need not be a plan.
  void suggest(std::span<const Height> offsets);
  // By node, once the solver has a solution.
  [[nodiscard]] Offsets offsets() const;

 private:
  struct Order {
    Index node, other;
    Link link;
    Literal above, below;
  };

  // The addresses that a node holds in one section, measured from its offset.
  struct Held {
    Index node;
    Height low, high;
  };
  struct Grid {
    Height step, phase;
    bool operator==(const Grid&) const = default;
  };

  void add_link(Index node, const Link& link);
  void add_sections(const PairGraph& graph, const Instance& instance, bool with_loads);
  void add_load(std::span<const Held> clique);
  void add_stack(const PairGraph& graph, std::span<const Held> clique, Grid grid);

  Solver& solver_;
  Literals present_;
  Side peak_;
  std::vector<Side> offsets_;
  std::vector<Order> orders_;
  std::vector<Summand> penalties_;
};

}  // namespace snugfit::cdcl
