// Clauses over bounds, given or learned. A clause can propagate only when all but one of its literals fail, so it is
// enough to watch two of them (Chaff: Moskewicz et al., 2001). Learned clauses are implied by the rest, so forgetting
// them is sound; those of low glue are kept (Audemard and Simon, 2009).
#pragma once

#include "cpu/cdcl/domains.h"

namespace snugfit::cdcl {

// What a learned clause must be after the backjump: its first literal is undecided, all the others fail, and the second
// failed at the current level. Otherwise it would propagate wrongly, or its watches would miss a propagation.
[[nodiscard]] bool is_asserting(std::span<const Literal> clause, const Domains& domains);

class Clauses {
 public:
  void grow(Side sides) { watches_.resize(sides); }

  // No two literals may have one side. The first is made to hold if the second fails, so the two must be the last to
  // fail. A learned clause has `glue`, the number of decision levels in it; a given one has 0 and is never forgotten.
  void add(std::span<const Literal> literals, int glue, Domains& domains);

  bool propagate(const Event& event, Domains& domains);
  void explain(int clause, Literal implied, Literals& causes);

  [[nodiscard]] int learned() const { return learned_; }
  // Only at level 0: drops the clauses that hold, and the less useful half of those learned.
  void forget(Domains& domains);

 private:
  struct Clause {
    std::size_t begin;
    int size;
    int glue;
    std::int64_t last_use;
  };
  struct Watch {
    Value threshold;  // the watched literal fails when the side reaches it
    Value blocker_bound;
    Side blocker_side;  // of another literal: while that holds, so does the clause
    int clause;
  };

  [[nodiscard]] std::span<Literal> literals_of(const Clause& clause) {
    return {literals_.data() + clause.begin, static_cast<std::size_t>(clause.size)};
  }
  void watch(Literal literal, Literal blocker, int clause);

  Literals literals_;
  std::vector<Clause> clauses_;
  std::vector<std::vector<Watch>> watches_;  // by side
  int learned_ = 0;
  std::int64_t uses_ = 0;
};

}  // namespace snugfit::cdcl
