#include "api/solve.h"

#include <algorithm>
#include <new>

#include "core/check/checker_order.h"
#include "core/checker.h"
#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "core/lowering/pool_choices.h"
#include "gpu/accelerator.h"
#include "solver/pools/assigned_solver.h"
#include "solver/pools/flexible_solver.h"
#include "solver/pools/hinted_plan.h"

namespace snugfit {
namespace {

using Clock = Budget::Clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("internal error: ") + what);
}

// Holds the plan, and every figure claimed for it, against the checker.
void verify(const Problem& problem, const Options& options, Result& result) {
  const CheckResult checked = check(problem, result.offsets, options.capacity, result.pools, result.order);
  if (checked.fault) throw std::logic_error("internal error: the solver's plan is invalid: " + *checked.fault);
  result.peak = checked.peak;
  require(result.peak >= result.lower_bound, "the plan is below the lower bound");
  for (std::size_t pool = 0; pool < result.by_pool.size(); ++pool) result.by_pool[pool].peak = checked.pool_peaks[pool];
  for (const TermResult& term : result.objective) {
    require(term.value == checked.values[term.term], "the solver misjudged its plan");
    require(term.value >= term.bound, "the plan is below a bound");
  }
}

Problem without_hints(Problem problem) {
  problem.hint.clear();
  return problem;
}

Result solve_valid(const Problem& problem, const Options& options, Clock::time_point start) {
  const Clock::time_point lowering_start = Clock::now();
  PoolChoices choices = pool_choices(problem);
  if (choices.contradiction) {
    Result result;
    result.status = Status::kInfeasible;
    result.by_pool.resize(problem.pool_count());
    result.contradiction = std::move(choices.contradiction);
    return result;
  }
  const Objective objective = objective_of(problem, options.capacity, options.minimize);
  ProgressCallback report;
  if (options.on_progress) {
    report = [&](Progress now) {
      now.seconds = seconds_since(start);
      if (now.term == Term::kTotalPeak) now.value = now.peak;
      options.on_progress(now);
    };
  }
  std::optional<AssignedSolver> assigned;
  if (!problem.has_flexible_buffers()) {
    const std::optional<HintedPlan> hinted = hinted_plan(problem, choices.first, options.capacity);
    assigned.emplace(problem, std::move(choices.first), options.capacity);
    if (hinted) assigned->start_from(hinted->offsets);
  }
  Budget budget(options, problem.buffers(), start, Clock::now() - lowering_start);
  Result result = assigned ? assigned->solve(objective, budget, report)
                           : solve_flexible(problem, choices, objective, budget, report);
  // Running out of memory before there is a plan is an error.
  if (result.stop == Stop::kOutOfMemory && result.status == Status::kUnknown) throw std::bad_alloc();
  budget.account_to(result);
  return result;
}

Result solve_graph(const Problem& problem, const Options& options, Clock::time_point start) {
  if (const std::optional<std::string> fault = checking::order_fault(problem, {})) {
    throw InvalidProblem(*fault + "; list the operators in an order in which they can run, or set reorder");
  }
  Result result = solve_valid(scheduled(problem), options, start);
  result.order = listed_order(problem.graph);
  return result;
}

}  // namespace

Result solve(const Problem& problem, const Options& options) {
  const Clock::time_point start = Clock::now();
  validate(problem);
  if (std::ranges::count(problem.objective, Term::kBankCost) > 0) {
    throw InvalidProblem("the objective term bank_cost is not supported: the solver does not model bank conflicts");
  }
  if (options.device == Device::kGpu) require_gpu(Interrupt(std::nullopt, options.cancel));
  const auto solve_kind = problem.has_graph() ? solve_graph : solve_valid;
  Result result = hints_are_within_limit(problem) ? solve_kind(problem, options, start)
                                                  : solve_kind(without_hints(problem), options, start);
  if (result.has_plan()) verify(problem, options, result);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace snugfit
