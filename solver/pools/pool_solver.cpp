#include "solver/pools/pool_solver.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/lowering/bounds.h"
#include "core/lowering/sections.h"
#include "solver/penalties/pair_solver.h"

namespace snugfit {
namespace {

constexpr Bytes kNoCeiling = kSky - 1;
constexpr std::size_t kManyBuffers = 500;
constexpr Ticks kLongest = Budget::kUnlimited / 4;

bool touch(const Problem& problem, const Penalty& penalty, Bytes first, Bytes second) {
  return first < second + problem.size[penalty.second] && second < first + problem.size[penalty.first];
}

}  // namespace

PoolSolver::PoolSolver(const Problem& problem, std::optional<Bytes> capacity)
    : problem_(problem),
      lowered_(lower(problem)),
      ceiling_(std::clamp<Bytes>(capacity.value_or(kNoCeiling), -1, kNoCeiling)),
      lower_bound_(std::max(lowered_.load, lowered_.fixed_peak) * lowered_.unit),
      cost_bound_(lowered_.unavoidable_cost) {}

Bytes PoolSolver::peak_of(const std::vector<Bytes>& plan) const {
  Bytes peak = lowered_.fixed_peak * lowered_.unit;
  for (std::size_t buffer = 0; buffer < plan.size(); ++buffer) {
    peak = std::max(peak, plan[buffer] + problem_.size[buffer]);
  }
  return peak;
}

Cost PoolSolver::cost_of(const std::vector<Bytes>& plan) const {
  Cost cost = lowered_.unavoidable_cost;
  for (const Penalty& penalty : lowered_.penalties) {
    if (touch(problem_, penalty, plan[penalty.first], plan[penalty.second])) cost += penalty.cost;
  }
  return cost;
}

void PoolSolver::adopt(std::vector<Bytes> plan) {
  plan_ = std::move(plan);
  peak_ = peak_of(plan_);
  cost_ = cost_of(plan_);
}

// The engine may now never run, so its first bound is taken here.
void PoolSolver::start_from(std::vector<Bytes> plan) {
  adopt(std::move(plan));
  if (peak_ == lower_bound_ || lowered_.tightened || lowered_.instance.blocks.empty()) return;
  lower_bound_ = std::max(lower_bound_, lower_bound_of(lowered_.instance) * lowered_.unit);
}

void PoolSolver::take_if_cheaper(std::vector<Bytes> plan) {
  if (cost_of(plan) < cost_) adopt(std::move(plan));
}

bool PoolSolver::peak_settled(Bytes goal) const {
  return fits() ? peak_ <= std::max(goal, held_bound()) : peak_ != kSky && refuted();
}

Job PoolSolver::job_for(Bytes goal, Bytes unit) const {
  Job job;
  job.minimize = goal < ceiling_;
  job.least_peak = std::max(held_bound(), job.minimize ? goal : 0) / unit;
  if (ceiling_ != kNoCeiling) job.capacity = ceiling_ < 0 ? -1 : ceiling_ / unit;
  return job;
}

// A separated buffer reaches into sections past the end of time, which spoils every way of building a large plan but
// first fit. A plan made without separations breaks few of them, and first fit then has only those to mend.
void PoolSolver::hint_without_separations(Bytes goal, Budget budget) {
  Problem looser = problem_;
  looser.separations.clear();
  Lowered loose = lower(looser);
  budget.spend_on_lowering(looser);
  const Outcome outcome = budget.solve(std::move(loose.instance), job_for(goal, loose.unit));
  lowered_.instance.hint = lower_plan(lowered_, lift(looser, loose, outcome.standing.offsets));
}

Bytes PoolSolver::run_engine(Lowered& lowered, Bytes goal, Budget& budget, const Report& report) {
  const Bytes unit = lowered.unit;
  Job job = job_for(goal, unit);
  if (report) {
    job.on_round = [&](Height peak, Height bound) {
      report({std::min(peak * unit, peak_), lowered.tightened || cost_held_ || goal > 0 ? lower_bound_ : bound * unit});
    };
  }
  if (peak_ != kSky) lowered.instance.hint = lower_plan(lowered, plan_);
  const Outcome outcome = budget.solve(std::move(lowered.instance), job);
  std::vector<Bytes> plan = lift(problem_, lowered, outcome.standing.offsets);
  if (peak_of(plan) < peak_) adopt(std::move(plan));
  const Height bound = outcome.standing.lower_bound;
  return lowered.tightened || bound == job.least_peak ? 0 : bound * unit;
}

// With the dearest penalties as separations.
Lowered PoolSolver::separated(std::size_t penalties) const {
  Problem stricter = problem_;
  for (const Penalty& penalty : std::span(lowered_.penalties).first(penalties)) {
    stricter.separations.push_back({penalty.first, penalty.second});
  }
  return lower(stricter);
}

// One pass, in which a capacity that stays undecided counts as too low. Returns false if there are too many pairs.
bool PoolSolver::bisect_once(const Lowered& exact, Bytes goal, Ticks effort, Budget& budget, const Report& report) {
  const Cost most = cost_held_ ? cost_ - lowered_.unavoidable_cost : 0;
  Bytes& bound = cost_held_ ? held_bound_ : lower_bound_;
  Height untried = std::max(held_bound(), goal < ceiling_ ? goal : 0) / exact.unit;
  while (!peak_settled(goal) && !budget.exhausted()) {
    const Height highest = std::min(peak_ - 1, ceiling_) / exact.unit;
    if (untried > highest && fits()) break;
    const Height capacity = fits() ? std::midpoint(untried, highest) : highest;
    Budget share = fits() ? budget.share(2, effort) : budget.share(1);
    share.spend_on_lowering(problem_);
    PairJob job{capacity, {most, most}};
    if (report) job.on_round = [&](Cost) { report({peak_, lower_bound_}); };
    const auto found = solve_pairs(problem_, exact, lower_plan(exact, plan_), job, share);
    if (!found) return false;
    if (found->bound > most) bound = (capacity + 1) * exact.unit;
    if (found->cost > most) {
      untried = capacity + 1;
    } else {
      adopt(lift(problem_, exact, found->offsets));
    }
  }
  return true;
}

// For what the engine cannot take: a cost to keep to, or a lowering that was tightened for it.
void PoolSolver::bisect_peak(Bytes goal, Budget& budget, const Report& report) {
  Lowered exact = lower(problem_, Fidelity::kFull);
  if (exact.tightened) return;
  if (!cost_held_) exact.penalties.clear();
  for (const Height load : section_loads(exact.instance)) lower_bound_ = std::max(lower_bound_, load * exact.unit);
  Ticks effort = kMillisecond;
  while (!peak_settled(goal) && !budget.exhausted() && bisect_once(exact, goal, effort, budget, report)) {
    effort = std::min(4 * effort, kLongest);
  }
}

void PoolSolver::lower_peak(Bytes goal, Budget& budget, const Report& report) {
  if (peak_settled(goal) || (peak_ != kSky && budget.exhausted())) return;
  bool engine_suffices = false;
  const auto run = [&](Lowered& lowered, Bytes& bound) {
    engine_suffices = !lowered.tightened;
    // Pairs can be listed only for so many buffers.
    const bool pairs_follow =
        lowered.tightened && problem_.buffers() < 20'000 && has_few_enough_pairs(lowered.instance);
    Budget share = budget.share(pairs_follow ? 2 : 1);
    const Bytes proved = run_engine(lowered, goal, share, report);
    bound = std::max(bound, proved);
  };
  if (!cost_held_) {
    if (std::exchange(instance_spent_, true)) lowered_ = lower(problem_);
    const bool is_cold = peak_ == kSky && lowered_.instance.hint.empty();
    if (is_cold && !problem_.separations.empty() && problem_.buffers() >= kManyBuffers && !budget.interrupted()) {
      hint_without_separations(goal, budget.share(2));
    }
    run(lowered_, lower_bound_);
  } else if (cost_ == lowered_.unavoidable_cost) {
    Lowered apart = separated(lowered_.penalties.size());
    run(apart, held_bound_);
  }
  if (!engine_suffices && !peak_settled(goal) && !budget.exhausted()) bisect_peak(goal, budget, report);
}

// Asks the engine for a plan that pays none of the dearest penalties. Returns whether it found one.
bool PoolSolver::avoid_penalties(std::size_t penalties, Budget budget, const Report& report) {
  Lowered apart = separated(penalties);
  budget.spend_on_lowering(problem_);
  if (problem_.buffers() >= kManyBuffers) apart.instance.hint = lower_plan(apart, plan_);
  const Height capacity = ceiling_ / apart.unit;
  Job job;
  job.minimize = false;
  job.capacity = capacity;
  if (report) job.on_round = [&](Height, Height) { report(with_cost(cost_)); };
  if (budget.interrupted()) return false;
  const Standing standing = budget.solve(std::move(apart.instance), job).standing;
  if (standing.lower_bound > capacity && !apart.tightened) {
    cost_bound_ = std::max(cost_bound_, lowered_.unavoidable_cost + lowered_.penalties[penalties - 1].cost);
  }
  if (standing.peak > capacity) return false;
  take_if_cheaper(lift(problem_, apart, standing.offsets));
  return true;
}

// Returns false if there are too many pairs.
bool PoolSolver::trade_penalties(Budget budget, const Report& report) {
  const Lowered exact = lower(problem_, Fidelity::kFull);
  budget.spend_on_lowering(problem_);
  if (exact.tightened) return false;
  PairJob job{std::min(ceiling_, kMaxTotalBytes) / exact.unit, {cost_bound_ - lowered_.unavoidable_cost}};
  if (report) job.on_round = [&](Cost cost) { report(with_cost(std::min(cost_, lowered_.unavoidable_cost + cost))); };
  const std::optional<PairIncumbent> found = solve_pairs(problem_, exact, lower_plan(exact, plan_), job, budget);
  if (!found) return false;
  take_if_cheaper(lift(problem_, exact, found->offsets));
  cost_bound_ = std::max(cost_bound_, lowered_.unavoidable_cost + found->bound);
  return true;
}

// Most problems can avoid every penalty, and the engine is the surest way to such a plan.
void PoolSolver::lower_cost(Budget& budget, const Report& report) {
  const auto open = [&] { return cost_ > cost_bound_ && !budget.exhausted(); };
  const auto may_avoid_all = [&] { return open() && cost_bound_ == lowered_.unavoidable_cost; };
  const std::size_t all = lowered_.penalties.size();
  const Ticks glance = kMillisecond + 4 * kMicrosecond * std::ssize(plan_);
  if (may_avoid_all()) avoid_penalties(all, budget.share(plan_.size() < kManyBuffers ? 8 : 2, glance), report);
  if (may_avoid_all()) trade_penalties(budget.share(8, 16 * glance), report);
  if (may_avoid_all()) avoid_penalties(all, budget.share(4), report);
  if (!open() || trade_penalties(budget.share(1), report)) return;
  for (std::size_t penalties = all / 2; penalties > 0 && open(); penalties /= 2) {
    if (avoid_penalties(penalties, budget.share(2), report)) return;
  }
}

}  // namespace snugfit
