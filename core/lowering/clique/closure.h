// Of weighted vector clocks, the heaviest set that holds, with each clock, all the clocks that are at most it.
//
// That is a maximum closure, which a minimum cut gives. To list no pairs, the clocks are covered by rising
// chains, and each is linked only to the next of its own chain and to the first above it in each other one. Streams
// that wait for one another keep the cut local, so it is sought in overlapping windows, one small network at a time.
#pragma once

#include <span>
#include <vector>

#include "core/lowering/clique/sharing.h"

namespace snugfit::clique {

// Distinct, and in order of the sums of their entries.
struct Points {
  std::size_t streams = 0;
  std::vector<Time> entries;
  std::vector<Bytes> weights;

  [[nodiscard]] Index size() const { return static_cast<Index>(weights.size()); }
  [[nodiscard]] std::span<const Time> operator[](Index point) const {
    return {entries.data() + point * streams, streams};
  }
};

struct Closure {
  Bytes weight = 0;
  Index prefix = 0;          // all the points before this one are in it
  std::vector<bool> next{};  // and these of those from there on
  bool heaviest = true;      // false if the effort ran out

  [[nodiscard]] bool contains(Index point) const {
    return point < prefix || (point - prefix < std::ssize(next) && next[point - prefix]);
  }
};

[[nodiscard]] Closure heaviest_closure(const Points& points, Meter& meter);

}  // namespace snugfit::clique
