// A CDCL solver over the bounds of integer variables: a complete search that learns a clause from each conflict.
//
// Every inference has a reason, which is a few bounds that imply it. A conflict is traced back through the reasons to
// a set of bounds that cannot hold together, and that set is forbidden from then on. Only consequences of the
// constraints are ever learned, so a refutation is a proof, and constraints may be added between runs.
//
// This is lazy clause generation (Ohrimenko, Stuckey and Codish, 2009). As in CP-SAT, a bound needs no Boolean
// variable of its own.
#pragma once

#include "core/tuning.h"
#include "cpu/cdcl/choices.h"
#include "cpu/cdcl/clauses.h"
#include "cpu/cdcl/differences.h"
#include "cpu/cdcl/stacks.h"
#include "cpu/cdcl/sums.h"

namespace snugfit::cdcl {

class Solver {
 public:
  enum class Verdict { kSolved, kRefuted, kOpen };

  // The search decides only choices. Once they are all decided, the integers' lowest values must be a solution.
  Side add_integer(Value lowest, Value highest, Value step = 1);
  Literal add_choice();

  // Each of these backtracks to level 0, which discards a solution or an unfinished descent.
  void require_any(Literals literals);
  void require_difference(Literal guard, Side lower, Value distance, Side upper);
  void require_sum(std::vector<Summand> summands, Value limit);
  void require_stack(std::vector<Slab> slabs);
  // Sets the value that a choice tries first. Phase saving later overrides it.
  void prefer(Literal literal);

  // Carries on from where the last run stopped.
  Verdict run(Ticks effort, const Interrupt& interrupt);
  // The effort since this was last called.
  Ticks take_ticks();

  // After kSolved.
  [[nodiscard]] Value value(Side side) const { return domains_.lowest(side); }
  [[nodiscard]] bool holds(Literal literal) const { return domains_.holds(literal); }

  // The trail is too long to go on. Variables with different strides can push each other up one step at a time.
  [[nodiscard]] bool stuck() const { return domains_.events() > tuning::kCdclLongestTrail; }

 private:
  [[nodiscard]] int level_of(int event) const { return domains_.event(event).level; }
  void backtrack(int level);
  bool propagate();
  void explain(Reason reason, Literal implied, int event);
  void mark_causes();
  bool is_redundant(Literal literal, int event, int depth);
  void trace_conflict();
  void learn();
  void restart();

  Domains domains_;
  Clauses clauses_;
  Differences differences_;
  Sums sums_;
  Stacks stacks_;
  Choices choices_;
  int propagated_ = 0;
  bool refuted_ = false;
  int restarts_ = 0;
  std::int64_t conflicts_left_ = 0;
  int most_learned_ = 0;

  // For conflict analysis.
  Literals causes_;
  std::vector<int> marked_;                   // a heap of events
  std::vector<std::optional<Value>> needed_;  // by event: the bound that it is marked for
  std::vector<int> in_clause_;                // by side: the event, or -1
  Literals clause_;
};

}  // namespace snugfit::cdcl
