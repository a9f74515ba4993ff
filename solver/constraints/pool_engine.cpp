#include "solver/constraints/pool_engine.h"

#include <algorithm>
#include <utility>

#include "core/tuning.h"
#include "solver/constraints/simpler.h"

namespace snugfit {
Job PoolEngine::job_in(Bytes unit) const {
  Job job;
  job.minimize = !wants_fit_only();
  job.least_peak = least_peak() / unit;
  if (pool_.ceiling() != PoolState::kNoCeiling) job.capacity = pool_.ceiling() < 0 ? -1 : pool_.ceiling() / unit;
  return job;
}

// Nothing if the simpler problem is much fuller, or its pins clash.
Offsets PoolEngine::draft(const Problem& simple, const Lowered& original, Bytes bound, Budget& budget) const {
  Lowered lowered = lower(simple);
  budget.spend_on_lowering(simple);
  if (lowered.contradiction || lowered.load * lowered.unit > bound + bound / tuning::kDraftLooseParts) return {};
  Job job = job_in(lowered.unit);
  job.least_peak = std::max(job.least_peak, bound / lowered.unit);
  Instance instance = std::move(lowered.instance);
  const std::vector<Bytes> plan =
      lift(simple, lowered, search(simple, lowered, std::move(instance), job, true, budget).offsets);
  Offsets hints;
  for (const Index leader : original.buffer_of) hints.push_back(plan[leader] / original.unit);
  return hints;
}

// A short probe settles the easy cases. Then the search starts again, from a draft.
Incumbent PoolEngine::search(const Problem& problem, const Lowered& lowered, Instance instance, const Job& job,
                             bool may_draft, Budget& budget) const {
  const Ticks probe_effort =
      std::min(tuning::kDraftProbe + tuning::kDraftProbePerBlock * instance.size(), tuning::kDraftLongestProbe);
  may_draft = may_draft && instance.size() > tuning::kRosterFewItems && budget.left() >= 2 * probe_effort;
  std::optional<Problem> simple = may_draft ? simpler(problem, lowered, instance) : std::nullopt;
  if (!simple) return budget.solve(std::move(instance), job).incumbent;

  Outcome probe = budget.share(tuning::kDraftProbeParts, probe_effort).solve(instance, job);
  if (probe.finished || budget.exhausted()) return std::move(probe.incumbent);
  Incumbent& best = probe.incumbent;
  budget.attempt([&] {
    Budget share = budget.share(tuning::kDraftParts);
    instance.hint = draft(*simple, lowered, best.lower_bound * lowered.unit, share);
    simple.reset();
    if (budget.interrupted()) return;
    Job again = job;
    again.least_peak = best.lower_bound;
    Incumbent found = budget.solve(std::move(instance), again).incumbent;
    best.lower_bound = found.lower_bound;
    if (found.peak < best.peak) best = std::move(found);
  });
  return std::move(best);
}

PoolEngine::Verdict PoolEngine::run(const Problem& problem, const Lowered& lowered, Instance instance, bool proves,
                                    bool may_draft, Budget& budget) {
  proves = proves && !lowered.tightened;
  const Bytes unit = lowered.unit;
  Job job = job_in(unit);
  Bytes lowest = pool_.peak();
  if (on_progress_) {
    job.on_round = [&](Height peak, Height bound) {
      const bool bounds_every_plan = proves && !pool_.cost_held() && goal_ <= 0;
      lowest = std::min(lowest, peak * unit);
      on_progress_({lowest, bounds_every_plan ? bound * unit : pool_.lower_bound()});
    };
  }
  if (pool_.has_plan()) instance.hint = lower_plan(lowered, pool_.plan());
  const Incumbent found = search(problem, lowered, std::move(instance), job, may_draft && problem.hint.empty(), budget);
  pool_.adopt_if_lower(lift(problem, lowered, found.offsets));
  // The engine takes least_peak on trust, so only a bound above it is proved.
  if (proves && found.lower_bound != job.least_peak) pool_.raise_held_bound(found.lower_bound * unit);
  return {found.peak * unit, found.lower_bound * unit};
}

}  // namespace snugfit
