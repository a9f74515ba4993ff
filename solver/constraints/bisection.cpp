#include "solver/constraints/bisection.h"

#include <algorithm>
#include <numeric>

#include "core/lowering/sections.h"
#include "core/tuning.h"
#include "solver/penalties/pair_solver.h"

namespace snugfit {

void Bisection::lower_exactly() {
  Lowered& exact = exact_.emplace(lower(pool_.problem(), Fidelity::kForPairs));
  applies_ = !exact.tightened;
  if (!applies_) return;
  if (!pool_.cost_held()) exact.penalties.clear();
  for (const Height load : section_loads(exact.instance)) pool_.raise_lower_bound(load * exact.unit);
}

void Bisection::run(Ticks effort_per_capacity, Budget& budget) {
  if (!exact_) lower_exactly();
  const Problem& problem = pool_.problem();
  const Lowered& exact = *exact_;
  const Cost most = pool_.cost_held() ? pool_.cost() - exact.unavoidable_cost : 0;
  Height untried = engine_.least_peak() / exact.unit;
  while (applies_ && !engine_.is_settled() && !budget.exhausted()) {
    const Height highest = std::min(pool_.peak() - 1, pool_.ceiling()) / exact.unit;
    if (untried > highest) return;
    const Height capacity = pool_.fits() ? std::midpoint(untried, highest) : highest;
    Budget share = budget.share(tuning::kBisectionParts, effort_per_capacity);
    share.spend_on_lowering(problem);
    PairJob job{capacity, {most, most}};
    if (on_progress_) job.on_round = [&](Cost) { on_progress_({pool_.peak(), pool_.lower_bound()}); };
    const auto found = solve_pairs(problem, exact, lower_plan(exact, pool_.plan()), job, share);
    applies_ = found.has_value();
    if (!found) return;
    if (found->bound > most) pool_.raise_held_bound((capacity + 1) * exact.unit);
    if (found->cost > most) {
      untried = capacity + 1;
    } else {
      pool_.adopt(lift(problem, exact, found->offsets));
    }
  }
}

}  // namespace snugfit
