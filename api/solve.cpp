#include "api/solve.h"

#include <algorithm>
#include <new>

#include "core/check/checker_order.h"
#include "core/checker.h"
#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "gpu/accelerator.h"
#include "solver/order/reorder.h"
#include "solver/placer.h"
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

ProgressCallback progress_of(const Options& options, Clock::time_point start) {
  if (!options.on_progress) return nullptr;
  return [&options, start](Progress now) {
    now.seconds = seconds_since(start);
    if (now.term == Term::kTotalPeak) now.value = now.peak;
    options.on_progress(now);
  };
}

Result place(const Problem& problem, const Options& options, Clock::time_point start) {
  const Clock::time_point lowering_start = Clock::now();
  Placer placer(problem, options.capacity);
  Budget budget(options, problem.buffers(), start, Clock::now() - lowering_start);
  const Objective objective = objective_of(problem, options.capacity, options.minimize);
  Result result = placer.solve(objective, budget, progress_of(options, start));
  budget.account_to(result);
  return result;
}

Result place_in_order(const Problem& problem, std::vector<std::size_t> order, const Options& options,
                      Clock::time_point start) {
  Result result = place(scheduled(problem, order), options, start);
  result.order = std::move(order);
  return result;
}

Result reorder(const Problem& problem, const Options& options, Clock::time_point start) {
  if (!problem.gaps.empty()) {
    throw InvalidProblem(problem.gaps[0].buffer,
                         "gaps are counted in positions of the listed order, so they cannot be combined with reorder");
  }
  std::vector<std::size_t> given = runnable_order(problem);
  if (!is_only_order(problem, given)) {
    return order::solve_reordered(problem, std::move(given), options, start, progress_of(options, start));
  }
  Result result = place_in_order(problem, std::move(given), options, start);
  result.given_load = result.load;
  return result;
}

Result solve_valid(const Problem& problem, const Options& options, Clock::time_point start) {
  if (!problem.has_graph()) return place(problem, options, start);
  if (options.reorder) return reorder(problem, options, start);
  if (const std::optional<std::string> fault = checking::order_fault(problem, {})) {
    throw InvalidProblem(*fault + "; list the operators in an order in which they can run, or set reorder");
  }
  return place_in_order(problem, listed_order(problem.graph), options, start);
}

}  // namespace

Result solve(const Problem& problem, const Options& options) {
  const Clock::time_point start = Clock::now();
  validate(problem);
  if (std::ranges::count(problem.objective, Term::kBankCost) > 0) {
    throw InvalidProblem("the objective term bank_cost is not supported: the solver does not model bank conflicts");
  }
  if (options.device == Device::kGpu) require_gpu(Interrupt(std::nullopt, options.cancel));
  Result result = hints_are_within_limit(problem) ? solve_valid(problem, options, start)
                                                  : solve_valid(without_hints(problem), options, start);
  // Running out of memory before there is a plan is an error.
  if (result.stop == Stop::kOutOfMemory && result.status == Status::kUnknown) throw std::bad_alloc();
  if (result.has_plan()) verify(problem, options, result);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace snugfit
