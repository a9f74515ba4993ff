#include "solver/placer.h"

#include "solver/pools/flexible_solver.h"
#include "solver/pools/hinted_plan.h"

namespace snugfit {

Placer::Placer(const Problem& problem, std::optional<Bytes> limit)
    : problem_(problem), choices_(pool_choices(problem)) {
  if (choices_.contradiction || problem.has_flexible_buffers()) return;
  const std::optional<HintedPlan> hinted = hinted_plan(problem, choices_.first, limit);
  assigned_.emplace(problem, std::move(choices_.first), limit);
  if (hinted) assigned_->start_from(hinted->offsets);
}

Result Placer::bounds() const {
  if (assigned_) return assigned_->bounds();
  Result result;
  result.by_pool.resize(problem_.pool_count());
  result.contradiction = choices_.contradiction;
  if (!result.contradiction) {
    const Result preferred = AssignedSolver(problem_, choices_.first, std::nullopt).bounds();
    result.contradiction = preferred.contradiction;
    result.load = preferred.load;
  }
  if (result.contradiction) result.status = Status::kInfeasible;
  return result;
}

Result Placer::solve(const Objective& objective, Budget& budget, const ProgressCallback& on_progress) {
  if (choices_.contradiction) return bounds();
  return assigned_ ? assigned_->solve(objective, budget, on_progress)
                   : solve_flexible(problem_, choices_, objective, budget, on_progress);
}

}  // namespace snugfit
