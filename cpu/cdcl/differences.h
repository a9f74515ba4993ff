// Guarded difference constraints: if `guard` holds, then upper >= lower + distance.
//
// Bounds travel along the constraints as in the Bellman-Ford algorithm. A cycle of positive length would put a variable
// above itself, so its guards cannot all hold, and it is reported as a conflict.
#pragma once

#include "cpu/cdcl/domains.h"

namespace snugfit::cdcl {

class Differences {
 public:
  void grow(Side sides) {
    from_.resize(sides);
    guarded_.resize(sides);
  }

  // Returns false on a conflict, like propagate().
  bool add(Literal guard, Side lower, Value distance, Side upper, Domains& domains);

  bool propagate(int event, Domains& domains);
  void explain(int edge, Literal implied, int event, const Domains& domains, Literals& causes) const;

 private:
  // Each constraint is two edges: one pushes the upper variable up, and the other the lower one down.
  struct Edge {
    Literal guard;
    Value distance;
    Side from, to;
    int number;
  };
  // How an event came about through a run of edges.
  struct Push {
    int parent = -1;            // the event that the edge carried on
    std::uint64_t visited = 0;  // a hashed set of the variables before it in the run
  };

  bool follow(const Edge& edge, Domains& domains);
  bool push(const Edge& edge, Domains& domains);
  [[nodiscard]] bool is_push(int event, const Domains& domains) const;
  bool closes_cycle(const Edge& edge, const Domains& domains);

  std::vector<Edge> edges_;
  std::vector<std::vector<Edge>> from_;    // by side
  std::vector<std::vector<int>> guarded_;  // by the side of the guard
  std::vector<Push> pushes_;               // by event
  Literals cycle_;
};

}  // namespace snugfit::cdcl
