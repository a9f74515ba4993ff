#include "solver/pools/assigned_solver.h"

#include <algorithm>
#include <cassert>

#include "core/subproblem.h"
#include "core/tuning.h"
#include "solver/dovetail.h"
#include "solver/pools/pool_cost.h"
#include "solver/pools/pool_peak.h"

namespace snugfit {
namespace {

bool is_peak(Term term) { return term == Term::kTotalPeak || term == Term::kMaxPeak; }

}  // namespace

AssignedSolver::AssignedSolver(const Problem& problem, std::vector<PoolIndex> pools, std::optional<Bytes> limit)
    : problem_(problem), pools_(std::move(pools)) {
  if (problem.pool_count() == 1) {
    states_.emplace_back(problem, problem.capacity_of(0, limit));
    return;
  }
  members_.resize(problem.pool_count());
  for (std::size_t buffer = 0; buffer < pools_.size(); ++buffer) {
    if (pools_[buffer] != kNoPool) members_[pools_[buffer]].push_back(buffer);
  }
  parts_.reserve(members_.size());
  states_.reserve(members_.size());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    parts_.push_back(pool_problem(problem, members_[pool], pool));
    try {
      states_.emplace_back(parts_.back(), problem.capacity_of(pool, limit));
    } catch (const InvalidProblem& error) {
      if (error.buffer() == InvalidProblem::kNoBuffer) throw;
      throw InvalidProblem(members_[pool][error.buffer()], error.what());
    }
    if (!states_.back().contradiction()) continue;
    // Only now are the buffers' names needed, to say it with.
    states_.pop_back();
    for (const std::size_t buffer : members_[pool]) parts_.back().names.push_back(problem.name_of(buffer));
    states_.emplace_back(parts_.back(), problem.capacity_of(pool, limit));
  }
}

void AssignedSolver::start_from(std::span<const Bytes> offsets) {
  if (members_.empty()) states_[0].start_from({offsets.begin(), offsets.end()});
  for (std::size_t pool = 0; pool < members_.size(); ++pool) {
    std::vector<Bytes> plan;
    for (const std::size_t buffer : members_[pool]) plan.push_back(offsets[buffer]);
    if (std::ranges::count(plan, kNoOffset) == 0) states_[pool].start_from(std::move(plan));
  }
}

bool AssignedSolver::refuted() const {
  return std::ranges::any_of(states_, [](const PoolState& pool) { return pool.contradiction() || pool.refuted(); });
}

template <class Settled, class Step>
void AssignedSolver::dovetail_pools(Budget& budget, Settled settled, Step step) {
  bool any_refuted = false;
  const auto run = [&](PoolState& pool, Budget& share) {
    share.attempt([&] { step(pool, share); });
    any_refuted = refuted();
  };
  std::vector<DovetailedSearch> searches;
  for (PoolState& pool : states_) {
    const auto is_open = [&settled, &any_refuted, &pool](int turn) {
      return !settled(pool) && (turn == 0 || (turn < tuning::kTurnsPerPool && !any_refuted));
    };
    searches.push_back({.pace = Pace::kProbeThenShare,
                        .needs_first_turn = true,
                        .base_effort = [] { return tuning::kPoolProbe; },
                        .is_open = is_open,
                        .run = [&run, &pool](const Allowance& allowance) { run(pool, allowance.budget); }});
  }
  dovetail(searches, budget);
}

// Progress in one pool, with the other pools' figures added.
ProgressCallback AssignedSolver::progress_of(const PoolState& pool) const {
  if (!on_progress_) return nullptr;
  return [this, &pool](Progress now) {
    for (const PoolState& other : states_) {
      if (&other == &pool) continue;
      now.peak += other.peak() == kSky ? other.lower_bound() : other.peak();
      now.lower_bound += other.lower_bound();
      now.value += other.cost();
    }
    on_progress_(now);
  };
}

void AssignedSolver::minimize_peaks(Term term, bool fit_only, Budget& budget) {
  // No pool need go below the bound on the largest peak, which may rise with each turn.
  const Bytes fixed_goal = fit_only ? kSky : 0;
  const auto current_goal = [&] { return term == Term::kMaxPeak ? result_of(term, true).bound : fixed_goal; };
  Bytes goal = current_goal();
  const auto settled = [&](const PoolState& pool) { return pool.peak_settled(goal); };
  dovetail_pools(budget, settled, [&](PoolState& pool, Budget& share) {
    minimize_peak(pool, goal, share, progress_of(pool));
    goal = current_goal();
  });
}

// If the largest peak does not fall, a lower peak elsewhere is worth nothing, so each pool keeps its cheaper plan.
void AssignedSolver::minimize_largest_peak(Budget& budget) {
  const Bytes largest = result_of(Term::kMaxPeak, false).value;
  std::vector<std::vector<Bytes>> plans;
  if (std::ranges::count(problem_.objective, Term::kReuseCost) > 0) {
    for (const PoolState& pool : states_) plans.push_back(pool.plan());
  }
  minimize_peaks(Term::kMaxPeak, false, budget);
  if (result_of(Term::kMaxPeak, false).value < largest) return;
  for (std::size_t pool = 0; pool < plans.size(); ++pool) states_[pool].adopt_if_cheaper(std::move(plans[pool]));
}

void AssignedSolver::minimize_term(Term term, Budget& budget) {
  if (term == Term::kTotalPeak) minimize_peaks(term, false, budget);
  if (term == Term::kMaxPeak) minimize_largest_peak(budget);
  if (term != Term::kReuseCost) return;
  dovetail_pools(budget, std::mem_fn(&PoolState::cost_settled),
                 [&](PoolState& pool, Budget& share) { minimize_cost(pool, share, progress_of(pool)); });
}

// The terms that need a search.
std::vector<Term> AssignedSolver::search_order(const std::vector<Term>& terms) const {
  std::vector<Term> order;
  for (const Term term : terms) {
    // After the total, every pool's peak is as low as it will get.
    const bool after_total = std::ranges::count(order, Term::kTotalPeak) > 0;
    if (term == Term::kReuseCost ? !problem_.penalties.empty() : is_peak(term) && !after_total) order.push_back(term);
  }
  // If no pool with penalties can be the highest, these two terms are independent. The peak then goes first, because it
  // is usually proved early and the cost can use all that it leaves.
  const Bytes bound = result_of(Term::kMaxPeak, false).bound;
  const auto stays_below = [&](const PoolState& pool) { return !pool.has_penalties() || pool.ceiling() <= bound; };
  const bool cost_then_largest = order.size() >= 2 && order[0] == Term::kReuseCost && order[1] == Term::kMaxPeak;
  if (cost_then_largest && std::ranges::all_of(states_, stays_below)) std::swap(order[0], order[1]);
  return order;
}

void AssignedSolver::hold(Term term) {
  const Bytes largest = result_of(Term::kMaxPeak, false).value;
  for (PoolState& pool : states_) {
    if (is_peak(term)) pool.hold_peak(term == Term::kMaxPeak ? largest : pool.peak());
    if (term == Term::kReuseCost) pool.hold_cost();
  }
}

TermResult AssignedSolver::result_of(Term term, bool earlier_terms_proved) const {
  TermResult result{term};
  for (const PoolState& pool : states_) {
    const Bytes peak_bound = earlier_terms_proved ? pool.held_bound() : pool.lower_bound();
    if (term == Term::kMaxPeak) {
      result.value = std::max(result.value, pool.peak());
      result.bound = std::max(result.bound, peak_bound);
    } else if (term == Term::kTotalPeak) {
      result.value += pool.peak();
      result.bound += peak_bound;
    } else if (term == Term::kReuseCost) {
      result.value += pool.cost();
      result.bound += earlier_terms_proved ? pool.cost_bound() : 0;
    }
  }
  return result;
}

std::vector<Bytes> AssignedSolver::take_plan() {
  if (members_.empty()) return states_[0].take_plan();
  std::vector<Bytes> offsets(problem_.buffers());
  for (std::size_t pool = 0; pool < members_.size(); ++pool) {
    for (std::size_t at = 0; at < members_[pool].size(); ++at) offsets[members_[pool][at]] = states_[pool].plan()[at];
  }
  return offsets;
}

Result AssignedSolver::bounds() const {
  Result result;
  if (refuted()) result.status = Status::kInfeasible;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    const PoolState& pool = states_[index];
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

Result AssignedSolver::solve(const Objective& objective, Budget& budget, const ProgressCallback& on_progress) {
  if (std::ranges::any_of(states_, [](const PoolState& pool) { return bool{pool.contradiction()}; })) return bounds();
  on_progress_ = on_progress;
  const std::vector<Term>& terms = objective.terms;
  const bool has_costs = !problem_.penalties.empty() && std::ranges::count(terms, Term::kReuseCost) > 0;
  // The engine finds a fit on its way to the least peak, so a plan is sought by itself only if something else is too.
  const bool peak_alone = !objective.first_fit && !has_costs && std::ranges::any_of(terms, is_peak);
  const bool needs_fit_first = !peak_alone || *std::ranges::find_if(terms, is_peak) == Term::kMaxPeak;
  minimize_peaks(Term::kTotalPeak, needs_fit_first, budget);
  if (!std::ranges::all_of(states_, &PoolState::fits)) {
    Result result = bounds();
    result.stop = budget.stop(result.status == Status::kInfeasible);
    return result;
  }

  if (needs_fit_first && !objective.first_fit) {
    const std::vector<Term> order = search_order(terms);
    for (std::size_t at = 0; at < order.size(); ++at) {
      Budget share = budget.share(at + 1 < order.size() ? tuning::kTermParts : 1);
      minimize_term(order[at], share);
      hold(order[at]);
    }
  }

  Result result = bounds();
  bool proved = true;
  bool cost_reached = false;  // a bound that assumes the held cost says nothing of a term before that cost
  for (const Term term : terms) {
    cost_reached = cost_reached || term == Term::kReuseCost;
    const TermResult& figures = result.objective.emplace_back(result_of(term, proved && cost_reached));
    assert(figures.bound <= figures.value);
    proved = proved && figures.value == figures.bound;
  }
  result.status = proved ? Status::kOptimal : Status::kFeasible;
  result.stop = budget.stop(proved || objective.first_fit);
  result.peak = result_of(Term::kTotalPeak, false).value;
  result.offsets = take_plan();
  result.pools = std::move(pools_);
  return result;
}

}  // namespace snugfit
