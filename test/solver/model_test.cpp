// The checker and the solver against the oracle, on every feature. Run with --gtest_random_seed=N for other problems.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "api/explain.h"
#include "core/checker.h"
#include "core/lowering/alias_groups.h"
#include "core/subproblem.h"
#include "io/json/native_format.h"
#include "solver/penalties/pair_search.h"
#include "test/support/breeder.h"
#include "test/support/model_oracle.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

struct Family {
  const char* name;
  ModelFeatures features;
};

class Model : public testing::TestWithParam<Family> {
 protected:
  Problem draw() {
    Problem problem = random_buffers(random_);
    constrain(problem, GetParam().features, random_);
    return problem;
  }
  Random& random() { return random_; }

 private:
  Random random_{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

void expect_truth(const Problem& problem, const Options& options, const Truth& truth) {
  const Result result = solve(problem, options);
  if (!truth.best) {
    ASSERT_EQ(result.status, Status::kInfeasible);
    return;
  }
  ASSERT_TRUE(result.has_plan());
  if (objective_of(problem, options.capacity, options.minimize).first_fit && result.status == Status::kFeasible) return;
  std::vector<Cost> values;
  values.reserve(result.objective.size());
  for (const TermResult& standing : result.objective) values.push_back(standing.value);
  ASSERT_EQ(values, truth.best);
  ASSERT_EQ(result.status, Status::kOptimal);
}

TEST_P(Model, SolverAgreesWithEnumeration) {
  int with_plan = 0;
  int without = 0;
  for (Options options; with_plan < 500; ++options.seed) {
    const Problem problem = draw();
    options.minimize = options.seed % 2 == 0;
    const Truth truth = enumerate(problem, objective_of(problem, std::nullopt, options.minimize).terms);
    if (!truth.known) continue;
    ++(truth.best ? with_plan : without);
    ASSERT_NO_FATAL_FAILURE(expect_truth(problem, options, truth)) << native_problem_text(problem);
  }
  EXPECT_GT(without, 20);
}

Status status_without(const Problem& problem, std::vector<std::size_t> buffers,
                      const std::vector<std::size_t>& left_out) {
  std::erase_if(buffers, [&](std::size_t buffer) { return std::ranges::count(left_out, buffer) > 0; });
  const Truth truth = enumerate(subproblem(problem, buffers), {});
  if (!truth.known) return Status::kUnknown;
  return truth.best ? Status::kFeasible : Status::kInfeasible;
}

void expect_true_shortfall(const Problem& problem, const Shortfall& shortfall) {
  for (const std::size_t buffer : shortfall.live) {
    if (problem.has_clocks()) break;
    EXPECT_TRUE(problem.lower[buffer] <= shortfall.time && shortfall.time < problem.upper[buffer]);
  }
  if (shortfall.pool == Shortfall::kAllPools || problem.pools.size() > 1) return;
  Problem unlimited = problem;
  unlimited.pools[0].capacity.reset();
  if (const Truth least = enumerate(unlimited, std::vector{Term::kTotalPeak}); least.known) {
    EXPECT_EQ(least.best, std::vector{shortfall.capacity + shortfall.short_by()});
    EXPECT_EQ(shortfall.enough, shortfall.needed);
  }
}

void expect_irreducible(const Problem& problem, const std::vector<std::size_t>& conflict) {
  EXPECT_NE(status_without(problem, conflict, {}), Status::kFeasible);
  const AliasGroups groups(problem);
  for (const std::size_t buffer : conflict) {
    std::vector<std::size_t> group = conflict;
    std::erase_if(group, [&](std::size_t other) { return groups.leader_of(other) != groups.leader_of(buffer); });
    EXPECT_NE(status_without(problem, conflict, group), Status::kInfeasible);
  }
}

TEST_P(Model, ExplanationsHold) {
  for (int conflicts = 0; conflicts < 15 && !HasFailure();) {
    const Problem problem = draw();
    const Result result = solve(problem);
    if (result.has_plan()) continue;
    const Explanation why = explain(problem, {}, result, OverCapacityPlan::kYes);
    if (why.contradiction) {
      EXPECT_FALSE(why.contradiction.buffers.empty());
      continue;
    }
    for (const Shortfall& shortfall : why.shortfalls) expect_true_shortfall(problem, shortfall);
    std::vector<std::size_t> all(problem.buffers());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_FALSE(why.spill.empty());
    EXPECT_NE(status_without(problem, all, why.spill), Status::kInfeasible);
    const Result plan = why.over_capacity.value_or(Result{});
    EXPECT_TRUE(check(problem, plan.offsets, std::nullopt, plan.pools).only_overflows);
    if (why.conflict.empty()) continue;
    ++conflicts;
    EXPECT_TRUE(why.conflict_is_irreducible);
    expect_irreducible(problem, why.conflict);
  }
}

// Plans that the solver made, with a buffer or two moved, are mostly just valid or just invalid.
TEST_P(Model, CheckerAgreesWithTheRules) {
  const std::vector terms{Term::kTotalPeak, Term::kMaxPeak, Term::kReuseCost, Term::kSpill};
  for (int valid = 0, invalid = 0; std::min(valid, invalid) < 3000;) {
    const Problem problem = draw();
    const Result result = solve(problem);
    for (int trial = 0; result.has_plan() && trial < 20; ++trial) {
      std::vector<Bytes> offsets = result.offsets;
      std::vector<PoolIndex> pools = result.pools;
      pools.resize(problem.buffers());
      for (int moves = 1 + random().below(2); moves > 0; --moves) {
        const std::size_t buffer = random().below(problem.buffers());
        offsets[buffer] = random().below(10);
        if (random().below(3) == 0) pools[buffer] = random().below(problem.pool_count());
      }
      std::vector<Placement> plan;
      plan.reserve(offsets.size());
      for (std::size_t buffer = 0; buffer < offsets.size(); ++buffer) plan.push_back({pools[buffer], offsets[buffer]});
      const auto values = judge(problem, plan, terms);
      const CheckResult checked = check(problem, offsets, std::nullopt, pools);
      ASSERT_EQ(values.has_value(), !checked.fault) << checked.fault.value_or("");
      ++(values ? valid : invalid);
      for (std::size_t at = 0; values && at < terms.size(); ++at) ASSERT_EQ((*values)[at], checked.values[terms[at]]);
    }
  }
}

// With little work, the first term's search gets none, and the last one's proves the peak at the cost that was held.
TEST(Reuse, ABoundAtAHeldCostProvesNoEarlierTerm) {
  Problem problem;
  problem.lower = {5, 2, 1, 3};
  problem.upper = {9, 5, 2, 5};
  problem.size = {1, 4, 5, 2};
  problem.alignment = {1, 2, 1, 2};
  problem.pools = {{.capacity = 12}};
  problem.separations = {{3, 0}, {0, 2}};
  problem.penalties = {{2, 3, 4}, {0, 1, 2}, {2, 1, 1}};
  problem.hint = {5, 6, 0, 10};
  problem.objective = {Term::kMaxPeak, Term::kReuseCost, Term::kTotalPeak};
  Options options;
  for (options.work_limit = 0; options.work_limit < 20; ++*options.work_limit) {
    EXPECT_EQ(solve(problem, options).objective[0].bound, 6) << *options.work_limit;
  }
}

// In a solve, whichever search finishes first would hide the other's faults.
TEST(Reuse, EachExactSearchAgreesWithEnumeration) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (int paying = 0; paying < 300;) {
    Problem problem = random_buffers(random);
    problem.pin.clear();
    constrain(problem, {.aliases = true, .relations = true, .penalties = true}, random);
    const Lowered lowered = lower(problem, Fidelity::kFull);
    const Bytes capacity = (lowered.fixed_peak + random.below(5)) * lowered.unit;
    problem.pools[0].capacity = capacity;
    const Truth truth = enumerate(problem, std::vector{Term::kReuseCost});
    if (!truth.known || lowered.contradiction) continue;
    Cost by_orders = 0;
    Cost by_offsets = 0;
    PairGraph whole = conflict_graph(lowered.instance, capacity / lowered.unit, kSky).value();
    add_penalties(whole, problem, lowered);
    for (const PairGraph& graph : open_components(whole, Offsets(lowered.instance.size(), capacity))) {
      PairIncumbent first{Offsets(graph.size()), kNoPlan};
      PairIncumbent second = first;
      PairCdcl(graph, lowered.instance).run(first, {}, kSky, {});
      RussianDolls(graph).run(second, kSky, {});
      by_orders = std::min(by_orders + first.bound, kNoPlan);
      by_offsets = std::min(by_offsets + second.bound, kNoPlan);
    }
    const Cost least = truth.best.value_or(std::vector{kNoPlan})[0];
    ASSERT_EQ(by_orders, least) << native_problem_text(problem);
    ASSERT_EQ(by_offsets, least) << native_problem_text(problem);
    paying += static_cast<int>(least > 0 && least < kNoPlan);
  }
}

// The same conflicts, said by separations, by exclusions, by penalties that come first, and by aliases of one step
// each.
std::vector<Problem> restatements(const Problem& problem) {
  Problem separated = problem;
  Problem excluded = problem;
  Problem aliased = problem;
  for (std::size_t a = 0; a < problem.buffers(); ++a) {
    separated.upper[a] = (separated.lower[a] = static_cast<Time>(a)) + 1;
    excluded.upper[a] = (excluded.lower[a] = 0) + 1;
    for (std::size_t b = 0; b < a; ++b) {
      const bool meet = problem.lower[a] < problem.upper[b] && problem.lower[b] < problem.upper[a];
      (meet ? separated.separations : excluded.exclusions).push_back({a, b});
    }
    aliased.aliases.push_back({aliased.buffers(), a});
    aliased.lower.push_back(aliased.upper[a] = problem.lower[a] + 1);
    aliased.upper.push_back(problem.upper[a]);
    aliased.size.push_back(problem.size[a]);
    aliased.alignment.push_back(1);
    aliased.pin.push_back(kNoOffset);
  }
  Problem penalised = separated;
  for (const auto [a, b] : std::exchange(penalised.separations, {})) penalised.penalties.push_back({a, b});
  penalised.objective = {Term::kReuseCost, Term::kTotalPeak};
  return {separated, excluded, aliased, penalised};
}

TEST(Relations, KeepTheOptimaOfBredProblems) {
  for (const Specimen& specimen : breed({.alignment = true, .pins = true}, 100, GTEST_FLAG_GET(random_seed))) {
    for (const Problem& problem : restatements(specimen.problem)) {
      const Result result = solve(problem);
      ASSERT_EQ(result.status, Status::kOptimal) << native_problem_text(problem);
      ASSERT_EQ(result.peak, specimen.optimum) << native_problem_text(problem);
    }
  }
}

// 80 long-lived pairs that may share, over 600 sections, are more than the engine is given.
TEST(Relations, UnusedExclusionsProveNothing) {
  Problem problem;
  for (std::size_t b = 0; b < 760; ++b) {
    problem.lower.push_back(b < 160 ? 0 : static_cast<Time>(b));
    problem.upper.push_back(b < 160 ? 760 : static_cast<Time>(b) + 1);
    problem.size.push_back(1);
    if (b < 160 && b % 2 == 1) problem.exclusions.push_back({b - 1, b});
  }
  ASSERT_TRUE(lower(problem).tightened);
  Options options;
  options.work_limit = 1000;
  EXPECT_EQ(solve(problem, options).lower_bound, 81);
  options.capacity = 81;
  EXPECT_NE(solve(problem, options).status, Status::kInfeasible);
}

Problem crowded_problem() {
  Random random(1);
  Problem problem;
  for (std::size_t b = 0; b < 200; ++b) {
    problem.lower.push_back(random.below(200));
    problem.upper.push_back(problem.lower[b] + 1 + random.below(20));
    problem.size.push_back(1 + random.below(1000));
  }
  return problem;
}

// Returns the first term, as it stands after the least work and after some, much of which `method` does.
std::pair<TermResult, TermResult> expect_same_plan_on_more_threads(const Problem& problem, std::string_view method) {
  Options options;
  options.work_limit = 1;
  const Result hasty = solve(problem, options);
  options.work_limit = 100'000;
  options.threads = 1;
  const Result alone = solve(problem, options);
  options.threads = 4;
  const Result together = solve(problem, options);
  EXPECT_EQ(alone.offsets, together.offsets);
  EXPECT_EQ(alone.pools, together.pools);
  EXPECT_EQ(alone.stats.parallelism(), together.stats.parallelism());
  const auto gains = std::ranges::find(alone.stats.methods, method, &MethodStats::name);
  EXPECT_TRUE(gains != alone.stats.methods.end() && gains->gains > 0 && gains->work() > 0);
  return {hasty.objective.at(0), alone.objective.at(0)};
}

TEST(Reuse, SearchLowersTheCostReproducibly) {
  Problem problem = crowded_problem();
  problem.pools = {{.capacity = solve(problem).peak * 5 / 4}};
  for (std::size_t b = 0; b < 4000; ++b) problem.penalties.push_back({b % 200, (b + 1 + b / 200) % 200});
  const auto [hasty, patient] = expect_same_plan_on_more_threads(problem, "annealing");
  EXPECT_LT(patient.value, hasty.value / 2);
}

TEST(Reuse, IsReportedAsItFallsAndCanBeCancelledFromThere) {
  Problem problem = crowded_problem();
  problem.pools = {{.capacity = solve(problem).peak * 5 / 4}};
  for (std::size_t b = 0; b < 4000; ++b) problem.penalties.push_back({b % 200, (b + 1 + b / 200) % 200});
  std::atomic<bool> cancel = false;
  std::vector<Cost> costs;
  Options options;
  options.cancel = &cancel;
  options.on_progress = [&](const Progress& now) {
    if (now.term != Term::kReuseCost) return;
    costs.push_back(now.value);
    cancel = costs.back() < costs.front();
  };
  const Result result = solve(problem, options);
  EXPECT_EQ(result.stop, Stop::kCancelled);
  EXPECT_EQ(result.objective.at(0).value, costs.back());
}

TEST(Relations, CostALargeProblemNoWasteAndLittleWork) {
  Options options;
  options.work_limit = 100'000;
  const Problem problem = generate({Shape::kTraining, 10'000, 0, kSeparations | kPenalties}).problem;
  EXPECT_EQ(solve(problem, options).status, Status::kOptimal);
}

TEST(Flexible, SpillsLittleMoreThanItMust) {
  Problem problem = crowded_problem();
  problem.pools = {{.capacity = solve(problem).peak / 2}, {}};
  problem.allowed_pools.assign(problem.buffers(), {0, 1});
  const auto [hasty, patient] = expect_same_plan_on_more_threads(problem, "eviction");
  EXPECT_LT(patient.value, hasty.value);
  EXPECT_LT(patient.value, patient.bound * 5 / 4);
}

INSTANTIATE_TEST_SUITE_P(
    Problems, Model,
    testing::Values(Family{"Aliases", {.aliases = true}}, Family{"Relations", {.relations = true}},
                    Family{"Pools", {.pools = true}}, Family{"Penalties", {.penalties = true}},
                    Family{"Fixed", {true, true, true, false, true}},
                    Family{"Flexible", {.pools = true, .flexible = true}},
                    Family{"Sharing", {.may_share = true, .branches = true}},
                    Family{"Clocks",
                           {.aliases = true, .relations = true, .may_share = true, .branches = true, .clocks = true}},
                    Family{"FixedWithSharing", {true, true, true, false, true, true, true}},
                    Family{"Everything", {true, true, true, true, true, true, true, false, true}},
                    Family{"EverythingWithClocks", {true, true, true, true, true, true, true, true, true}}),
    [](const auto& family) { return family.param.name; });

}  // namespace
}  // namespace snugfit::test
