#include "tools/compare/runner.h"

#include <algorithm>
#include <filesystem>

#include "core/graph.h"
#include "io/file_error.h"
#include "tools/baselines/baselines.h"
#include "tools/baselines/list_schedules.h"

namespace snugfit {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

void score(Run& run, const Problem& problem, const CheckResult& checked) {
  if (checked.fault && !checked.only_overflows) {
    run.outcome = RunOutcome::kInvalid;
    run.reason = *checked.fault;
    return;
  }
  run.outcome = checked.fault ? RunOutcome::kOverflows : RunOutcome::kFeasible;
  run.peak = checked.peak;
  if (!problem.penalties.empty()) run.reuse_cost = checked.values[Term::kReuseCost];
}

void run_own(Run& run, const Problem& problem, const Options& options) {
  const auto start = Clock::now();
  const Result result = solve(problem, options);
  run.seconds = Seconds(Clock::now() - start).count();
  if (result.status == Status::kInfeasible) run.outcome = RunOutcome::kInfeasible;
  if (!result.has_plan()) return;
  score(run, problem, check(problem, result.offsets, options.capacity, result.pools, result.order));
  if (run.fits() && result.status == Status::kOptimal) run.outcome = RunOutcome::kOptimal;
}

// The solver places the order, so that only the orders are compared. Its verdicts hold for that order alone.
void run_list_schedule(Run& run, const ListSchedule& schedule, const Problem& problem, const Options& options) {
  const auto start = Clock::now();
  run_own(run, scheduled(problem, order_by(schedule, problem)), options);
  run.seconds = Seconds(Clock::now() - start).count();
  if (run.outcome == RunOutcome::kOptimal) run.outcome = RunOutcome::kFeasible;
  if (run.outcome == RunOutcome::kInfeasible) run.outcome = RunOutcome::kUnknown;
}

void run_other(Run& run, const Baseline& baseline, const Problem& problem, const Options& options) {
  constexpr double kMostTicks = 1e18;
  const auto start = Clock::now();
  BaselineOptions own{options.capacity, options.minimize, options.seed};
  std::optional<Clock::time_point> deadline;
  if (options.time_limit) {
    deadline = start + std::chrono::duration_cast<Clock::duration>(*options.time_limit);
    // The work is set as well, a little beyond the time, because a bisection shares it among its steps.
    own.work = static_cast<Ticks>(std::min(kMostTicks, 2e9 * options.time_limit->count()));
  }
  if (options.work_limit) own.work = std::min<Ticks>(*options.work_limit, kMostTicks / kMicrosecond) * kMicrosecond;
  own.interrupt = Interrupt(deadline, options.cancel);
  const std::optional<BaselinePlan> plan = run_baseline(baseline, problem, own);
  run.seconds = Seconds(Clock::now() - start).count();
  if (plan) score(run, problem, plan->checked);
}

Run run_once(Run run, const Baseline* baseline, const Problem& problem, const Options& options) {
  if (options.time_limit) run.time_limit = options.time_limit->count();
  run.work_limit = options.work_limit;
  run.seed = options.seed;
  const auto skip = [&run](const std::exception& error) {
    run.outcome = RunOutcome::kSkipped;
    run.reason = error.what();
  };
  try {
    if (const ListSchedule* schedule = list_schedule_named(run.algorithm)) {
      run_list_schedule(run, *schedule, problem, options);
    } else if (baseline == nullptr) {
      run_own(run, problem, options);
    } else {
      run_other(run, *baseline, problem, options);
    }
  } catch (const Unsupported& error) {
    skip(error);
  } catch (const InvalidProblem& error) {
    skip(error);
  }
  return run;
}

std::vector<Options> settings_for(const Baseline* baseline, const Experiment& experiment, Options options) {
  const bool searches = baseline == nullptr || baseline->searches;
  const std::uint64_t seeds = baseline == nullptr || baseline->seeded ? experiment.seeds : 1;
  std::vector<Options> settings;
  const auto add = [&](std::optional<Seconds> time_limit, std::optional<std::int64_t> work_limit) {
    options.time_limit = time_limit;
    options.work_limit = work_limit;
    for (options.seed = 0; options.seed < seeds; ++options.seed) settings.push_back(options);
  };
  if (searches) {
    for (const Seconds limit : experiment.time_limits) add(limit, std::nullopt);
    for (const std::int64_t limit : experiment.work_limits) add(std::nullopt, limit);
  }
  if (settings.empty()) add(std::nullopt, std::nullopt);
  return settings;
}

std::vector<std::string> algorithms_for(const Experiment& experiment, const Problem& problem) {
  if (!experiment.algorithms.empty()) return experiment.algorithms;
  std::vector<std::string> names{std::string(kOwnAlgorithm)};
  for (const Baseline& baseline : baselines()) names.emplace_back(baseline.name);
  for (const ListSchedule& schedule : list_schedules()) {
    if (problem.has_graph()) names.emplace_back(schedule.name);
  }
  return names;
}

Run score_plan(Run run, const PlanFolder& folder, const Entry& entry) {
  run.algorithm = folder.tool;
  const std::optional<std::string> path = folder.plan_for(entry);
  if (!path) {
    run.outcome = RunOutcome::kSkipped;
    run.reason = "its folder has no plan of that name";
    return run;
  }
  CheckResult checked;
  try {
    Notes notes;
    const MatchedPlan plan = read_plan(*path, entry.file, notes);
    checked.fault = plan.mismatch;
    if (!checked.fault) checked = check(entry.file.problem, plan.offsets, run.capacity, plan.pools, plan.order);
  } catch (const FileError& error) {
    checked.fault = error.what();
  }
  score(run, entry.file.problem, checked);
  return run;
}

}  // namespace

std::optional<std::string> PlanFolder::plan_for(const Entry& entry) const {
  namespace fs = std::filesystem;
  const fs::path named = fs::path(path) / fs::path(entry.name).relative_path();
  for (const fs::path& plan :
       {named, fs::path(named).replace_extension(".csv"), fs::path(named).replace_extension(".json")}) {
    if (fs::exists(plan)) return plan;
  }
  return std::nullopt;
}

std::vector<Run> run_experiment(const Experiment& experiment, const Entry& entry) {
  const Problem& problem = entry.file.problem;
  Options options = experiment.options;
  options.minimize = options.minimize || !options.capacity;
  if (!options.capacity) options.capacity = entry.file.options.capacity;
  const std::vector<std::string> algorithms = algorithms_for(experiment, problem);
  options.reorder = options.reorder || (problem.gaps.empty() && std::ranges::any_of(algorithms, list_schedule_named));
  const Run blank{entry.name, entry.fingerprint, std::ssize(problem.size), entry.load, options.capacity};

  std::vector<Run> runs;
  for (const std::string& algorithm : algorithms) {
    const Baseline* baseline = baseline_named(algorithm);
    Run next = blank;
    next.algorithm = algorithm;
    for (const Options& setting : settings_for(baseline, experiment, options)) {
      for (next.repetition = 0; next.repetition < experiment.repetitions; ++next.repetition) {
        Run run = run_once(next, baseline, problem, setting);
        if (options.cancel != nullptr && options.cancel->load()) return runs;
        if (runs.emplace_back(std::move(run)).outcome == RunOutcome::kSkipped) break;
      }
    }
  }
  for (const PlanFolder& folder : experiment.plans) runs.push_back(score_plan(blank, folder, entry));
  return runs;
}

}  // namespace snugfit
