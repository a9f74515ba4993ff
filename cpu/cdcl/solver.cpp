#include "cpu/cdcl/solver.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/tuning.h"

namespace snugfit::cdcl {

Side Solver::add_integer(Value lowest, Value highest, Value step) {
  const Side variable = domains_.add(lowest, highest, step);
  const Side sides = domains_.sides();
  clauses_.grow(sides);
  differences_.grow(sides);
  sums_.agenda.grow(sides);
  stacks_.agenda.grow(sides);
  choices_.grow(sides);
  in_clause_.resize(sides, -1);
  domains_.ticks += 200;
  return variable;
}

Literal Solver::add_choice() {
  const Side variable = add_integer(0, 1);
  choices_.add(variable);
  return {variable, 1};
}

void Solver::require_any(Literals literals) {
  backtrack(0);
  if (std::ranges::any_of(literals, [&](Literal literal) { return domains_.holds(literal); })) return;
  std::erase_if(literals, [&](Literal literal) { return domains_.fails(literal); });
  if (literals.empty()) refuted_ = true;
  if (literals.size() == 1) domains_.raise(literals[0], {});
  if (literals.size() > 1) clauses_.add(literals, 0, domains_);
}

void Solver::require_difference(Literal guard, Side lower, Value distance, Side upper) {
  backtrack(0);
  if (!differences_.add(guard, lower, distance, upper, domains_)) refuted_ = true;
}

void Solver::require_sum(std::vector<Summand> summands, Value limit) {
  backtrack(0);
  sums_.add(std::move(summands), limit);
}

void Solver::require_stack(std::vector<Slab> slabs) {
  backtrack(0);
  stacks_.add(std::move(slabs));
}

void Solver::prefer(Literal literal) {
  backtrack(0);
  choices_.prefer(literal);
}

Ticks Solver::take_ticks() { return std::exchange(domains_.ticks, 0); }

void Solver::backtrack(int level) {
  if (level >= domains_.level()) return;
  domains_.backtrack(level, [&](Side side) { choices_.reopen(side); });
  propagated_ = domains_.events();
  sums_.agenda.clear();
  stacks_.agenda.clear();
}

// The cheap constraints first. Returns false on a conflict.
bool Solver::propagate() {
  for (bool consistent = true; consistent;) {
    if (stuck()) return true;
    if (propagated_ < domains_.events()) {
      const Event event = domains_.event(propagated_);
      sums_.agenda.notify(event.side);
      stacks_.agenda.notify(event.side);
      domains_.ticks += 30;
      consistent = clauses_.propagate(event, domains_) && differences_.propagate(propagated_, domains_);
      ++propagated_;
    } else if (!sums_.agenda.empty()) {
      consistent = sums_.propagate(domains_);
    } else if (!stacks_.agenda.empty()) {
      consistent = stacks_.propagate(domains_);
    } else {
      return true;
    }
  }
  return false;
}

// Appends to `causes_` bounds that held before the event and imply the literal.
void Solver::explain(Reason reason, Literal implied, int event) {
  const std::size_t known = causes_.size();
  if (reason.kind == Reason::kClause) clauses_.explain(reason.index, implied, causes_);
  if (reason.kind == Reason::kDifference) differences_.explain(reason.index, implied, event, domains_, causes_);
  if (reason.kind == Reason::kSum) sums_.explain(reason.index, implied, event, domains_, causes_);
  if (reason.kind == Reason::kStated) {
    const std::span<const Literal> stated = domains_.statement(reason.index);
    causes_.insert(causes_.end(), stated.begin(), stated.end());
  }
  domains_.ticks += 30 + 15 * static_cast<Ticks>(causes_.size() - known);
}

void Solver::mark_causes() {
  for (const Literal cause : causes_) {
    assert(domains_.holds(cause));
    const int event = domains_.cause_of(cause);
    if (event < 0) continue;
    const Value bound = domains_.weakest(cause).bound;
    if (!needed_[event]) {
      marked_.push_back(event);
      std::ranges::push_heap(marked_);
      choices_.bump(cause.side);
      domains_.ticks += 40;
    }
    needed_[event] = std::max(needed_[event].value_or(bound), bound);
  }
  causes_.clear();
}

// Whether the literal, which the event made true, follows from literals of the clause that came before it.
bool Solver::is_redundant(Literal literal, int event, int depth) {
  const Reason reason = domains_.event(event).reason;
  if (reason.kind == Reason::kDecision || depth == 0) return false;
  const std::size_t begin = causes_.size();
  explain(reason, domains_.weakest(literal), event);
  bool redundant = true;
  for (std::size_t at = begin; redundant && at < causes_.size(); ++at) {
    const Literal cause = causes_[at];
    const int earlier = domains_.cause_of(cause);
    if (earlier < 0) continue;
    const int listed = in_clause_[cause.side];
    const bool is_listed = listed >= 0 && listed < event && *needed_[listed] >= domains_.weakest(cause).bound;
    redundant = is_listed || is_redundant(cause, earlier, depth - 1);
  }
  causes_.resize(begin);
  return redundant;
}

// Replaces the latest cause by its own causes until it is the only one at its level: the first UIP.
void Solver::trace_conflict() {
  const auto [side, reason] = domains_.conflict();
  needed_.resize(std::max<std::size_t>(needed_.size(), domains_.events()));
  causes_.assign(1, at_most(side, domains_.highest(side)));
  explain(reason, ~causes_[0], domains_.events());
  for (mark_causes(); !marked_.empty(); mark_causes()) {
    std::ranges::pop_heap(marked_);
    const int event = marked_.back();
    if (marked_.size() == 1 || level_of(marked_[0]) < level_of(event)) break;
    marked_.pop_back();
    const Literal literal{domains_.event(event).side, *std::exchange(needed_[event], std::nullopt)};
    explain(domains_.event(event).reason, literal, event);
  }
}

// Learns the clause that forbids the marked bounds together, and backjumps to the lowest level at which it propagates.
void Solver::learn() {
  std::ranges::sort(marked_, std::greater());
  for (const int event : marked_) {
    int& listed = in_clause_[domains_.event(event).side];
    listed = std::max(listed, event);
  }
  clause_.clear();
  int glue = 0;
  int last_level = -1;
  int jump_level = 0;
  for (const int event : marked_) {
    const Literal literal{domains_.event(event).side, *needed_[event]};
    if (in_clause_[literal.side] != event ||
        (!clause_.empty() && is_redundant(literal, event, tuning::kCdclMinimisationDepth)))
      continue;
    if (clause_.size() == 1) jump_level = level_of(event);
    glue += static_cast<int>(std::exchange(last_level, level_of(event)) != level_of(event));
    clause_.push_back(~literal);
  }
  for (const int event : marked_) {
    in_clause_[domains_.event(event).side] = -1;
    needed_[event].reset();
  }
  marked_.clear();
  backtrack(jump_level);
  assert(is_asserting(clause_, domains_));
  if (clause_.size() == 1) domains_.raise(clause_[0], {});
  if (clause_.size() > 1) clauses_.add(clause_, glue, domains_);
  choices_.decay();
  --conflicts_left_;
}

void Solver::restart() {
  backtrack(0);
  conflicts_left_ = tuning::kCdclConflictsPerRestart + restarts_++;
  if (clauses_.learned() <= most_learned_) return;
  clauses_.forget(domains_);
  most_learned_ = clauses_.learned() + tuning::kCdclClausesPerReduction;
}

Solver::Verdict Solver::run(Ticks effort, const Interrupt& interrupt) {
  const Ticks start = domains_.ticks;
  for (Ticks next_poll = start; !refuted_;) {
    if (!propagate()) {
      trace_conflict();
      refuted_ = marked_.empty();
      if (!refuted_) learn();
      continue;
    }
    if (stuck() || domains_.ticks - start >= effort) return Verdict::kOpen;
    if (domains_.ticks >= next_poll) {
      if (interrupt.due()) return Verdict::kOpen;
      next_poll = domains_.ticks + kBetweenPolls;
    }
    if (conflicts_left_ <= 0) restart();
    const std::optional<Literal> choice = choices_.next(domains_);
    if (!choice) return Verdict::kSolved;
    domains_.decide(*choice);
  }
  return Verdict::kRefuted;
}

}  // namespace snugfit::cdcl
