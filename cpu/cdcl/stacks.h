// Slabs of which no two overlap. The differences between them say so too, but only a stack can count: a set of slabs
// must fit between the lowest start and the highest end among them.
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

  bool lift_slabs(Domains& domains);
  bool lift_over(const Range& lifted, Value start, Value end, Domains& domains);

  std::vector<std::vector<Slab>> stacks_;
  std::vector<Range> ranges_;
  std::vector<Value> ends_;
  std::vector<Value> sizes_;
  Literals causes_;
};

}  // namespace snugfit::cdcl
