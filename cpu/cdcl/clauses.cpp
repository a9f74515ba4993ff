#include "cpu/cdcl/clauses.h"

#include <algorithm>
#include <utility>

#include "core/tuning.h"

namespace snugfit::cdcl {

bool is_asserting(std::span<const Literal> clause, const Domains& domains) {
  if (clause.empty() || domains.holds(clause[0]) || domains.fails(clause[0])) return false;
  if (clause.size() == 1) return domains.level() == 0;
  if (!std::ranges::all_of(clause.subspan(1), [&](Literal literal) { return domains.fails(literal); })) return false;
  const int event = domains.cause_of(~clause[1]);
  return event >= 0 && domains.event(event).level == domains.level();
}

void Clauses::watch(Literal literal, Literal blocker, int clause) {
  watches_[(~literal).side].push_back({(~literal).bound, blocker.bound, blocker.side, clause});
}

void Clauses::add(std::span<const Literal> literals, int glue, Domains& domains) {
  const auto index = static_cast<int>(clauses_.size());
  clauses_.push_back({literals_.size(), static_cast<int>(literals.size()), glue, ++uses_});
  literals_.insert(literals_.end(), literals.begin(), literals.end());
  learned_ += static_cast<int>(glue > 0);
  domains.ticks += 40 + 2 * std::ssize(literals);
  watch(literals[0], literals[1], index);
  watch(literals[1], literals[0], index);
  if (domains.fails(literals[1])) domains.raise(literals[0], {Reason::kClause, index});
}

bool Clauses::propagate(const Event& event, Domains& domains) {
  std::vector<Watch>& watches = watches_[event.side];
  domains.ticks += 2 * std::ssize(watches);
  for (std::size_t at = 0; at < watches.size();) {
    Watch& entry = watches[at++];
    const bool crossed = (entry.threshold > event.before) & (entry.threshold <= event.after);  // NOLINT: no branch
    if (!crossed || domains.holds({entry.blocker_side, entry.blocker_bound})) continue;
    const std::span<Literal> literals = literals_of(clauses_[entry.clause]);
    if (literals[0].side == negated(event.side)) std::swap(literals[0], literals[1]);
    entry.blocker_side = literals[0].side;
    entry.blocker_bound = literals[0].bound;
    domains.ticks += 15;
    if (domains.holds(literals[0])) continue;
    const auto open = std::ranges::find_if(literals.subspan(2), [&](Literal other) { return !domains.fails(other); });
    domains.ticks += 15 + 2 * (open - literals.begin());
    if (open != literals.end()) {
      std::swap(literals[1], *open);
      watch(literals[1], literals[0], entry.clause);
      watches[--at] = watches.back();
      watches.pop_back();
    } else if (!domains.raise(literals[0], {Reason::kClause, entry.clause})) {
      return false;
    }
  }
  return true;
}

void Clauses::explain(int clause, Literal implied, Literals& causes) {
  clauses_[clause].last_use = ++uses_;
  for (const Literal literal : literals_of(clauses_[clause])) {
    if (literal.side != implied.side) causes.push_back(~literal);
  }
}

void Clauses::forget(Domains& domains) {
  std::vector<std::int64_t> uses;
  for (const Clause& clause : clauses_) {
    if (clause.glue > tuning::kCdclGlueAlwaysKept) uses.push_back(clause.last_use);
  }
  std::ranges::sort(uses);
  const std::int64_t median_use = uses.empty() ? 0 : uses[uses.size() / 2];

  Clauses kept;
  kept.grow(domains.sides());
  Literals open;
  for (const Clause& clause : clauses_) {
    if (clause.glue > tuning::kCdclGlueAlwaysKept && clause.last_use < median_use) continue;
    open.clear();
    for (const Literal literal : literals_of(clause)) {
      if (!domains.fails(literal)) open.push_back(literal);
    }
    if (std::ranges::any_of(open, [&](Literal literal) { return domains.holds(literal); })) continue;
    kept.add(open, clause.glue, domains);
    kept.clauses_.back().last_use = clause.last_use;
  }
  kept.uses_ = uses_;
  *this = std::move(kept);
}

}  // namespace snugfit::cdcl
