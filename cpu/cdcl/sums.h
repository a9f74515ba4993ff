// Linear constraints: a weighted sum is at most a limit. With every other term at its lowest, each term may rise only
// by the slack that is left, which is the usual bounds propagation.
#pragma once

#include "cpu/cdcl/agenda.h"

namespace snugfit::cdcl {

struct Summand {
  Value weight;  // positive
  Side side;
};

class Sums {
 public:
  // No variable may be in the sum twice.
  void add(std::vector<Summand> summands, Value limit);

  // Takes one sum from the agenda. Returns false on a conflict.
  bool propagate(Domains& domains);
  void explain(int sum, Literal implied, int event, Domains& domains, Literals& causes) const;

  Agenda agenda;

 private:
  struct Sum {
    std::vector<Summand> summands;  // the lightest first
    Value limit;
  };

  std::vector<Sum> sums_;
};

}  // namespace snugfit::cdcl
