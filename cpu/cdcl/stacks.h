// The disjunctive constraint: slabs of which no two overlap. The differences between them say so pair by pair. This
// adds that any set of slabs must fit between the lowest start and the highest end among them, so a slab that cannot
// fit among such a set lies above or below all of it. That is edge finding, by Carlier and Pinson.
#pragma once

#include "cpu/cdcl/agenda.h"

namespace snugfit::cdcl {

// If it is present, it takes [offset + low, offset + high).
struct Slab {
  Side offset;
  Value low, high;
  Literal present;
};

class Stacks {
 public:
  void add(std::vector<Slab> slabs);

  // Takes one stack from the agenda. Returns false on a conflict.
  bool propagate(Domains& domains);

  Agenda agenda;

 private:
  struct Range {
    Value start, end;  // the lowest and the highest possible
    Slab slab;
  };

  bool find_edges(Domains& domains);
  bool push_above(const Range& pushed, Value start, Value end, Domains& domains);

  std::vector<std::vector<Slab>> stacks_;
  std::vector<Range> ranges_;
  std::vector<Value> ends_;
  std::vector<Value> sizes_;
  Literals causes_;
};

}  // namespace snugfit::cdcl
