#include "solver/pools/flexible_state.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <utility>

#include "core/checker.h"
#include "core/lowering/clique_bound.h"
#include "core/tuning.h"
#include "solver/pools/assigned_solver.h"

namespace snugfit {

FlexibleState::FlexibleState(const Assignments& assignments, Budget& budget, const ProgressCallback& on_progress)
    : assignments_(assignments),
      terms_(assignments.objective.terms),
      on_progress_(on_progress),
      leading_(std::ranges::find_if(terms_, [](Term term) { return term != Term::kOverflow; }) - terms_.begin()) {
  const Result preferred = assignments.pool_bounds(assignments.all(0));
  preferred_may_fit_ = preferred.status != Status::kInfeasible;
  root_ = assignments.pool_bounds(assignments.all(kUndecided));
  root_.contradiction = preferred.contradiction;
  std::optional<TermValues> bounds;
  if (!root_.contradiction) {
    root_.load = clique_bound(assignments.problem);
    root_.lower_bound = std::max(root_.lower_bound, root_.load);
    budget.spend_on_lowering(assignments.problem);
    bounds = assignments.bounds_of(assignments.all(kUndecided), root_);
  }
  refuted_ = !bounds;
  if (refuted_) return;
  bound_ = term_bounds_ = in_order(*bounds);
  if (!counts_spill()) return;
  least_evictions_ = assignments.least_evictions(assignments.all(kUndecided));
  least_later_steps_ = assignments.least_later_steps();
  bound_spill();
}

bool FlexibleState::counts_spill() const { return std::ranges::count(terms_, Term::kSpill) > 0; }

Scores FlexibleState::in_order(TermValues values) const {
  Scores scores;
  for (const Term term : terms_) scores.push_back(values[term]);
  return scores;
}

void FlexibleState::bound_spill() {
  TermValues bounds;
  bounds[Term::kSpill] = std::accumulate(least_evictions_.begin(), least_evictions_.end(),
                                         assignments_.choices.least_spill + least_later_steps_);
  term_bounds_ = each_raised(term_bounds_, in_order(bounds));
  bound_ = std::max(bound_, term_bounds_);
}

void FlexibleState::raise_eviction_bound(PoolIndex pool, Cost price) {
  if (!counts_spill()) return;
  least_evictions_[pool] = std::max(least_evictions_[pool], price);
  bound_spill();
  assert(!incumbent_ || bound_ <= scores());
}

Ticks FlexibleState::base_effort() const {
  return tuning::kFlexibleTurn + tuning::kFlexibleTurnPerBuffer * std::ssize(assignments_.problem.size);
}

bool FlexibleState::leads(Term term) const { return leading_ < terms_.size() && terms_[leading_] == term; }

std::optional<Scores> FlexibleState::bounds_of(const Ranks& ranks) const {
  std::optional<TermValues> bounds = assignments_.bounds_of(ranks, root_);
  if (!bounds) return std::nullopt;
  if (counts_spill()) {
    const std::vector<Cost> evictions = assignments_.least_evictions(ranks);
    (*bounds)[Term::kSpill] = std::accumulate(evictions.begin(), evictions.end(), assignments_.spill_of(ranks));
  }
  return each_raised(in_order(*bounds), term_bounds_);
}

Cost FlexibleState::gap() const {
  return incumbent_ && leading_ < terms_.size() ? incumbent_->objective[leading_].value - bound_[leading_] : 0;
}

void FlexibleState::keep_unless_worse(const Result& result, const Ranks& ranks) {
  if (!result.has_plan() || (incumbent_ && scores_of(result, &TermResult::value) > scores())) return;
  // Copied first, so that running out of memory cannot leave half of it.
  auto copy = std::pair(result, ranks);
  incumbent_ = std::move(copy.first);
  ranks_ = std::move(copy.second);
  assert(!refuted_ && scores() >= bound_);
  assert(each_raised(scores(), term_bounds_) == scores());
  report_progress();
}

void FlexibleState::report_progress() const {
  if (!on_progress_ || !incumbent_) return;
  const TermResult& leading = incumbent_->objective[std::min(leading_, terms_.size() - 1)];
  on_progress_({incumbent_->peak, root_.lower_bound, 0, leading.term, leading.value});
}

Result FlexibleState::evaluate(const Ranks& ranks, std::span<const Bytes> start, Budget budget) {
  assert(std::ranges::count(ranks, kUndecided) == 0);
  budget.spend_on_lowering(assignments_.problem);
  AssignedSolver solver(assignments_.problem, assignments_.pools_of(ranks), assignments_.limit);
  if (!start.empty()) solver.start_from(start);
  Result result = solver.solve(assignments_.objective, budget,
                               on_progress_ ? [this](Progress) { report_progress(); } : ProgressCallback());
  for (TermResult& term : result.objective) {
    if (term.term == Term::kSpill) term.value = term.bound = assignments_.spill_of(ranks);
  }
  keep_unless_worse(result, ranks);
  return result;
}

void FlexibleState::offer(const Ranks& ranks, std::vector<Bytes> offsets, Budget& budget) {
  budget.spend_on_lowering(assignments_.problem);
  Result result = assignments_.pool_bounds(ranks);
  result.status = Status::kFeasible;
  result.pools = assignments_.pools_of(ranks);
  result.offsets = std::move(offsets);
  const CheckResult measured = check(assignments_.problem, result.offsets, assignments_.limit, result.pools);
  assert(!measured.fault);
  result.peak = measured.peak;
  for (const Term term : terms_) result.objective.push_back({term, measured.values[term]});
  keep_unless_worse(result, ranks);
}

void FlexibleState::raise_bound(const Scores& bound) {
  assert(incumbent_ && bound.size() == terms_.size() && bound <= scores());
  bound_ = std::max(bound_, bound);
}

void FlexibleState::refute() {
  assert(!incumbent_);
  refuted_ = true;
}

// The spill leads, every group is in its first choice, and each second choice would spill more.
bool FlexibleState::pools_are_forced() const {
  if (!leads(Term::kSpill) || scores()[leading_] != assignments_.choices.least_spill) return false;
  return std::ranges::all_of(assignments_.groups(), [](const FlexibleGroup& group) {
    return group.choices[0].spill != group.choices[1].spill;
  });
}

bool FlexibleState::pools_are_proved() const {
  return incumbent_ ? scores() == bound_ || pools_are_forced() : refuted_;
}

Result FlexibleState::take_result(const Budget& budget) {
  if (!incumbent_) {
    root_.status = refuted_ ? Status::kInfeasible : Status::kUnknown;
    root_.stop = budget.stop(refuted_);
    return std::move(root_);
  }
  // What was proved for the incumbent's pools then holds for the whole problem.
  if (pools_are_forced()) raise_bound(each_raised(scores_of(*incumbent_, &TermResult::bound), term_bounds_));
  Result result = std::move(*incumbent_);
  bool optimal = true;
  for (std::size_t at = 0; at < bound_.size(); ++at) {
    TermResult& term = result.objective[at];
    term.bound = optimal ? bound_[at] : term_bounds_[at];
    optimal = optimal && term.value == term.bound;
  }
  result.status = optimal ? Status::kOptimal : Status::kFeasible;
  result.stop = budget.stop(optimal);
  result.lower_bound = leads(Term::kTotalPeak) ? result.objective[leading_].bound : root_.lower_bound;
  for (std::size_t pool = 0; pool < root_.by_pool.size(); ++pool) {
    result.by_pool[pool].lower_bound = root_.by_pool[pool].lower_bound;
  }
  return result;
}

}  // namespace snugfit
