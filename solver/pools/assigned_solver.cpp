#include "solver/pools/assigned_solver.h"

#include <algorithm>

#include "core/subproblem.h"

namespace snugfit {
namespace {

constexpr Ticks kGlance = 10 * kMillisecond;

bool is_peak(Term term) { return term == Term::kTotalPeak || term == Term::kMaxPeak; }

}  // namespace

AssignedSolver::AssignedSolver(const Problem& problem, std::vector<PoolIndex> pools, std::optional<Bytes> limit)
    : problem_(problem), pools_(std::move(pools)) {
  if (problem.pool_count() == 1) {
    solvers_.emplace_back(problem, problem.capacity_of(0, limit));
    return;
  }
  members_.resize(problem.pool_count());
  for (std::size_t buffer = 0; buffer < pools_.size(); ++buffer) {
    if (pools_[buffer] != kNoPool) members_[pools_[buffer]].push_back(buffer);
  }
  parts_.reserve(members_.size());
  solvers_.reserve(members_.size());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    parts_.push_back(pool_problem(problem, members_[pool], pool));
    try {
      solvers_.emplace_back(parts_.back(), problem.capacity_of(pool, limit));
    } catch (const InvalidProblem& error) {
      if (error.buffer() == InvalidProblem::kNoBuffer) throw;
      throw InvalidProblem(members_[pool][error.buffer()], error.what());
    }
  }
}

void AssignedSolver::start_from(std::span<const Bytes> offsets) {
  if (members_.empty()) solvers_[0].start_from({offsets.begin(), offsets.end()});
  for (std::size_t pool = 0; pool < members_.size(); ++pool) {
    std::vector<Bytes> plan;
    for (const std::size_t buffer : members_[pool]) plan.push_back(offsets[buffer]);
    if (std::ranges::count(plan, kNoOffset) == 0) solvers_[pool].start_from(std::move(plan));
  }
}

bool AssignedSolver::refuted() const {
  return std::ranges::any_of(solvers_, [](const PoolSolver& pool) { return pool.contradiction() || pool.refuted(); });
}

// A glance first settles the easy pools, so that the hard ones share all the rest; a last pass uses what they leave.
template <class Settled, class Step>
void AssignedSolver::take_turns(Budget& budget, Settled settled, Step step) {
  for (int pass = 0; pass < 3; ++pass) {
    int open = static_cast<int>(std::ranges::count_if(solvers_, std::not_fn(settled)));
    if (open == 0 || (pass > 0 && (refuted() || budget.exhausted()))) return;
    const bool alone = open == 1;
    for (PoolSolver& pool : solvers_) {
      if (settled(pool)) continue;
      Budget share = budget.share(std::max(open--, 1), pass > 0 || alone ? Budget::kUnlimited : kGlance);
      share.attempt([&] { step(pool, share); });
    }
    if (alone) return;
  }
}

// Adds the other pools' figures to the one's.
Report AssignedSolver::report_for(const PoolSolver& pool) const {
  if (!report_) return nullptr;
  return [this, &pool](Progress now) {
    for (const PoolSolver& other : solvers_) {
      if (&other == &pool) continue;
      now.peak += other.peak() == kSky ? other.lower_bound() : other.peak();
      now.lower_bound += other.lower_bound();
      now.value += other.cost();
    }
    report_(now);
  };
}

void AssignedSolver::lower_peaks(Term term, bool fit_only, Budget& budget) {
  const Bytes fixed_goal = fit_only ? kSky : 0;
  const auto goal = [&] { return term == Term::kMaxPeak ? standing_of(term, true).bound : fixed_goal; };
  const auto settled = [&](const PoolSolver& pool) { return pool.peak_settled(goal()); };
  take_turns(budget, settled,
             [&](PoolSolver& pool, Budget& share) { pool.lower_peak(goal(), share, report_for(pool)); });
}

// If the largest stays as it was, the other pools have come down for nothing, and may not cost more for it.
void AssignedSolver::lower_largest_peak(Budget& budget) {
  const Bytes largest = standing_of(Term::kMaxPeak, false).value;
  std::vector<std::vector<Bytes>> plans;
  if (std::ranges::count(problem_.objective, Term::kReuseCost) > 0) {
    for (PoolSolver& pool : solvers_) plans.push_back(pool.plan());
  }
  lower_peaks(Term::kMaxPeak, false, budget);
  if (standing_of(Term::kMaxPeak, false).value < largest) return;
  for (std::size_t pool = 0; pool < plans.size(); ++pool) solvers_[pool].take_if_cheaper(std::move(plans[pool]));
}

void AssignedSolver::lower_term(Term term, Budget& budget) {
  if (term == Term::kTotalPeak) lower_peaks(term, false, budget);
  if (term == Term::kMaxPeak) lower_largest_peak(budget);
  if (term != Term::kReuseCost) return;
  const auto settled = [](const PoolSolver& pool) { return pool.cost() == pool.cost_bound(); };
  take_turns(budget, settled, [&](PoolSolver& pool, Budget& share) { pool.lower_cost(share, report_for(pool)); });
}

void AssignedSolver::hold(Term term) {
  const Bytes largest = standing_of(Term::kMaxPeak, false).value;
  for (PoolSolver& pool : solvers_) {
    if (is_peak(term)) pool.hold_peak(term == Term::kMaxPeak ? largest : pool.peak());
    if (term == Term::kReuseCost) pool.hold_cost();
  }
}

// Until the earlier terms are proved, another plan may reach them with other figures in each pool than those held.
TermResult AssignedSolver::standing_of(Term term, bool earlier_terms_proved) const {
  TermResult standing{term};
  for (const PoolSolver& pool : solvers_) {
    const Bytes peak_bound = earlier_terms_proved ? pool.held_bound() : pool.lower_bound();
    if (term == Term::kMaxPeak) {
      standing.value = std::max(standing.value, pool.peak());
      standing.bound = std::max(standing.bound, peak_bound);
    } else if (term == Term::kTotalPeak) {
      standing.value += pool.peak();
      standing.bound += peak_bound;
    } else if (term == Term::kReuseCost) {
      standing.value += pool.cost();
      standing.bound += earlier_terms_proved ? pool.cost_bound() : 0;
    }
  }
  return standing;
}

std::vector<Bytes> AssignedSolver::take_plan() {
  if (members_.empty()) return std::move(solvers_[0].plan());
  std::vector<Bytes> offsets(problem_.buffers());
  for (std::size_t pool = 0; pool < members_.size(); ++pool) {
    for (std::size_t at = 0; at < members_[pool].size(); ++at) offsets[members_[pool][at]] = solvers_[pool].plan()[at];
  }
  return offsets;
}

Result AssignedSolver::bounds() const {
  Result result;
  if (refuted()) result.status = Status::kInfeasible;
  for (std::size_t index = 0; index < solvers_.size(); ++index) {
    const PoolSolver& pool = solvers_[index];
    result.by_pool.push_back({0, pool.lower_bound(), pool.load()});
    result.lower_bound += pool.lower_bound();
    result.load += pool.load();
    if (!pool.contradiction() || result.contradiction) continue;
    result.contradiction = pool.contradiction();
    if (members_.empty()) continue;
    for (std::size_t& buffer : result.contradiction.buffers) buffer = members_[index][buffer];
  }
  return result;
}

Result AssignedSolver::solve(const Objective& objective, Budget& budget, const Report& report) {
  if (std::ranges::any_of(solvers_, [](const PoolSolver& pool) { return bool{pool.contradiction()}; })) return bounds();
  report_ = report;
  const std::vector<Term>& terms = objective.terms;
  const bool has_costs = !problem_.penalties.empty() && std::ranges::count(terms, Term::kReuseCost) > 0;
  // The engine finds a fit on its way to the least peak, so a plan is sought by itself only if something else is too.
  const bool peak_alone = !objective.first_fit && !has_costs && std::ranges::any_of(terms, is_peak);
  const bool needs_fit_first = !peak_alone || *std::ranges::find_if(terms, is_peak) == Term::kMaxPeak;
  lower_peaks(Term::kTotalPeak, needs_fit_first, budget);
  if (!std::ranges::all_of(solvers_, &PoolSolver::fits)) {
    Result result = bounds();
    result.stop = budget.stop(result.status == Status::kInfeasible);
    return result;
  }

  for (auto term = terms.begin(); needs_fit_first && !objective.first_fit && term != terms.end(); ++term) {
    const bool more_to_come = std::any_of(term + 1, terms.end(), [&](Term later) {
      return later == Term::kReuseCost ? has_costs : later == Term::kTotalPeak;
    });
    Budget share = budget.share(more_to_come ? 2 : 1);
    // After the total, every pool's peak is as low as it will get.
    if (*term != Term::kMaxPeak || std::find(terms.begin(), term, Term::kTotalPeak) == term) lower_term(*term, share);
    hold(*term);
  }

  Result result = bounds();
  bool proved = true;
  for (const Term term : terms) {
    const TermResult& standing = result.objective.emplace_back(standing_of(term, proved));
    proved = proved && standing.value == standing.bound;
  }
  result.status = proved ? Status::kOptimal : Status::kFeasible;
  result.stop = budget.stop(proved || objective.first_fit);
  result.peak = standing_of(Term::kTotalPeak, false).value;
  result.offsets = take_plan();
  result.pools = std::move(pools_);
  return result;
}

}  // namespace snugfit
