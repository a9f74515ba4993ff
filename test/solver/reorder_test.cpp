// Options::reorder against brute force over all orders. Run with --gtest_random_seed=N for other graphs.
#include <gmock/gmock.h>

#include <algorithm>

#include "api/solve.h"
#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "io/json/native_format.h"
#include "test/support/model_oracle.h"
#include "test/support/random_graph.h"
#include "tools/baselines/list_schedules.h"

namespace snugfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Options reordering() {
  Options options;
  options.reorder = true;
  return options;
}

struct GraphFamily {
  const char* name;
  ModelFeatures model;
  GraphFeatures graph;
};

class Reordering : public testing::TestWithParam<GraphFamily> {};

Truth truth_over_orders(const Problem& problem, const std::vector<Term>& terms) {
  Truth truth{.known = true, .best = {}};
  for (const std::vector<std::size_t>& order : all_orders(problem.graph)) {
    const Truth one = enumerate(scheduled(problem, order), terms);
    if (!one.known) return {};
    if (one.best && (!truth.best || one.best < truth.best)) truth.best = one.best;
  }
  return truth;
}

// Whatever the limit, a verdict is true and a bound holds for all orders.
void expect_sound(const Result& result, const Truth& truth) {
  if (!truth.best) return;
  ASSERT_NE(result.status, Status::kInfeasible);
  for (std::size_t at = 0; at < result.objective.size(); ++at) {
    const TermResult& term = result.objective[at];
    ASSERT_LE(term.bound, truth.best->at(at));
    if (term.term == Term::kTotalPeak) {
      ASSERT_LE(result.lower_bound, truth.best->at(at));
    }
    if (term.value == truth.best->at(at)) continue;
    ASSERT_NE(result.status, Status::kOptimal);
    return;
  }
}

TEST_P(Reordering, AgreesWithBruteForce) {
  Random random(GTEST_FLAG_GET(random_seed));
  int gains = 0;
  Options options = reordering();
  for (int with_plan = 0; with_plan < 150; ++options.seed) {
    Problem problem = random_buffers(random);
    if (random.below(4) == 0) problem.alignment.assign(problem.buffers(), 2 + random.below(3));
    constrain(problem, GetParam().model, random);
    give_graph(problem, 2 + random.below(4), GetParam().graph, random);
    options.minimize = options.seed % 2 == 0;
    const Objective objective = objective_of(problem, std::nullopt, options.minimize);
    const Truth truth = truth_over_orders(problem, objective.terms);
    if (!truth.known) continue;
    SCOPED_TRACE(native_problem_text(problem));
    for (const std::optional<std::int64_t> limit : {std::optional<std::int64_t>(random.below(100)), {}}) {
      options.work_limit = limit;
      const Result result = solve(problem, options);
      ASSERT_NO_FATAL_FAILURE(expect_sound(result, truth));
      if (limit) continue;
      ASSERT_EQ(result.has_plan(), truth.best.has_value());
      if (result.status == Status::kFeasible && objective.first_fit) continue;
      ASSERT_EQ(result.status, truth.best ? Status::kOptimal : Status::kInfeasible);
    }
    with_plan += truth.best ? 1 : 0;
    gains += truth.best != enumerate(scheduled(problem), objective.terms).best ? 1 : 0;
  }
  EXPECT_GT(gains, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Families, Reordering,
    testing::Values(GraphFamily{"Plain", {}, {}}, GraphFamily{"InPlace", {}, {.in_place = true}},
                    GraphFamily{"Aliases", {.aliases = true}, {.in_place = true}},
                    GraphFamily{
                        "Sharing", {.relations = true, .may_share = true, .branches = true}, {.in_place = true}},
                    GraphFamily{"Pools", {.pools = true, .penalties = true}, {}},
                    GraphFamily{"Spills", {.aliases = true, .pools = true, .flexible = true, .spill_costs = true}, {}},
                    GraphFamily{"Streams", {}, {.in_place = true, .streams = 2}}),
    [](const auto& info) { return info.param.name; });

// Each arm writes a large buffer and reduces it to a small one. They are listed with all the large ones first.
Problem fan(std::size_t arms, Bytes large = 100, Bytes small = 1) {
  Problem problem;
  problem.graph.operators.resize(2 * arms + 1);
  for (std::size_t arm = 0; arm < arms; ++arm) {
    problem.size.insert(problem.size.end(), {large, small});
    problem.graph.operators[arm].writes = {2 * arm};
    problem.graph.operators[arms + arm] = {.reads = {2 * arm}, .writes = {2 * arm + 1}};
    problem.graph.operators.back().reads.push_back(2 * arm + 1);
  }
  return problem;
}

Problem tangle(std::size_t operators) {
  Random random(1);
  Problem problem;
  problem.size.resize(operators);
  for (Bytes& size : problem.size) size = 1 + random.below(1000);
  give_graph(problem, operators, {.most_reads = 3}, random);
  return problem;
}

TEST(Reorder, ProvesAWideGraphAndReportsTheGivenLoad) {
  const Result result = solve(fan(200), reordering());
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, 300);
  EXPECT_EQ(result.given_load, 20'001);
}

TEST(Reorder, HasABoundWithNoWork) {
  Options options = reordering();
  options.work_limit = 0;
  EXPECT_EQ(solve(fan(200), options).lower_bound, 100);
}

TEST(Reorder, ProvesThePaddingAtTheTop) {
  Problem problem = fan(100, 60, 7);
  problem.size.push_back(1);  // has more padding than any buffer at the peak
  problem.graph.operators.push_back({.writes = {200}, .after = {200}});
  problem.alignment.assign(problem.buffers(), 16);
  const Result result = solve(problem, reordering());
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, 64 + 99 * 16 + 7);
}

TEST(Reorder, ChangesOnlyWhatACapacityNeeds) {
  Options options = reordering();
  options.capacity = 401;
  EXPECT_EQ(solve(fan(4), options).order, listed_order(fan(4).graph));
  options.capacity = 400;
  EXPECT_THAT(solve(fan(4), options).order, ElementsAre(0, 1, 2, 4, 3, 5, 6, 7, 8));
  options.capacity = 103;
  const Result result = solve(fan(4), options);
  EXPECT_EQ(result.status, Status::kInfeasible);
  EXPECT_EQ(result.lower_bound, 104);
  EXPECT_EQ(result.load, 104);
}

TEST(Reorder, KeepsAnOrderThatCannotBeBeaten) {
  const Problem problem = fan(30, 1, 100);
  EXPECT_EQ(solve(problem, reordering()).order, listed_order(problem.graph));
}

TEST(Reorder, IsNoWorseThanTheGivenOrderUnderASmallLimit) {
  const Problem problem = tangle(100);
  for (const std::int64_t limit : {0, 100, 300, 1'000, 3'000}) {
    Options options;
    options.work_limit = limit;
    const Bytes given = solve(problem, options).peak;
    options.reorder = true;
    EXPECT_LE(solve(problem, options).peak, given) << limit;
  }
}

// Only two idle operators can move, so any work that goes to other orders is lost to the placement.
TEST(Reorder, LeavesTheGivenOrderAllOfAWorkLimit) {
  Problem problem = tangle(300);
  std::vector<Operator>& operators = problem.graph.operators;
  for (std::size_t index = 1; index < operators.size(); ++index) operators[index].after = {index - 1};
  operators.resize(operators.size() + 2);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) problem.alignment.push_back(1 << buffer % 8);
  for (const std::int64_t limit : {1'000, 3'000, 10'000, 30'000}) {
    Options options;
    options.work_limit = limit;
    const Result given = solve(problem, options);
    ASSERT_EQ(given.status, Status::kFeasible);
    options.reorder = true;
    EXPECT_LE(solve(problem, options).peak, given.peak) << limit;
  }
}

TEST(Reorder, TakesOperatorsListedInAnyOrder) {
  Problem problem = fan(3);
  std::ranges::reverse(problem.graph.operators);
  EXPECT_EQ(solve(problem, reordering()).peak, 103);
  EXPECT_THAT([&] { return solve(problem); }, ThrowsMessage<InvalidProblem>(HasSubstr("or set reorder")));
}

TEST(Reorder, RefusesGaps) {
  Problem problem = fan(3);
  problem.gaps.push_back({.buffer = 0, .lower = 1, .upper = 3});
  EXPECT_EQ(solve(problem).peak, 301);
  EXPECT_THAT([&] { return solve(problem, reordering()); }, ThrowsMessage<InvalidProblem>(HasSubstr("gaps")));
}

TEST(Reorder, FitsTwoPoolsWithOneOrder) {
  Problem problem = fan(40);
  problem.pools = {{.name = "even", .capacity = 150}, {.name = "odd", .capacity = 250}};
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    problem.allowed_pools.push_back({static_cast<PoolIndex>(buffer / 2 % 2)});
  }
  EXPECT_TRUE(solve(problem, reordering()).has_plan());
  problem.pools[0].capacity = 119;
  EXPECT_EQ(solve(problem, reordering()).status, Status::kInfeasible);
}

TEST(Reorder, NamesAContradictionAmongFlexibleBuffers) {
  Problem problem = fan(2);
  problem.pools = {{.name = "sram", .capacity = 150}, {.name = "dram"}};
  problem.allowed_pools.assign(problem.buffers(), {0, 1});
  problem.aliases = {{1, 0, 0}, {1, 0, 8}};
  EXPECT_THAT(solve(problem, reordering()).contradiction.text, HasSubstr("two different displacements"));
}

TEST(Reorder, AvoidsSpills) {
  Problem problem = fan(40);
  problem.pools = {{.name = "sram", .capacity = 150}, {.name = "dram", .capacity = 10'000}};
  problem.allowed_pools.assign(problem.buffers(), {0, 1});
  const Result result = solve(problem, reordering());
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.objective[0].value, 0);
}

TEST(Reorder, ProvesASpillThatTheLoadForces) {
  Problem problem = fan(40);
  problem.pools = {{.name = "sram", .capacity = 130}, {.name = "dram"}};
  problem.allowed_pools.assign(problem.buffers(), {0, 1});
  for (const Bytes size : problem.size) problem.spill_cost.push_back(3 * size);
  const Result result = solve(problem, reordering());
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.objective[0].value, 30);
}

// An entry for a small input, or for a view of the input, must not count for more than it can save.
TEST(Reorder, ProvesAPeakThatInPlaceBarelyLowers) {
  Problem problem = fan(40);
  problem.size.insert(problem.size.end(), {500, 10, 400, 500});
  problem.aliases = {{83, 80, 0}};
  problem.graph.operators.push_back({.writes = {80, 81}, .after = {80}});
  problem.graph.operators.push_back({.reads = {80, 81}, .writes = {82, 83}, .in_place = {{82, 81, 1}, {83, 80}}});
  Options options = reordering();
  options.work_limit = 50'000;
  const Result result = solve(problem, options);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, 900);
}

TEST(Reorder, GivesTheSameBytesAtAnyThreadCountAndBeatsTheListSchedules) {
  const Problem problem = tangle(400);
  Options options = reordering();
  options.work_limit = 100'000;
  options.threads = 1;
  const Result alone = solve(problem, options);
  options.threads = 4;
  const Result together = solve(problem, options);
  EXPECT_EQ(alone.order, together.order);
  EXPECT_EQ(alone.offsets, together.offsets);
  EXPECT_EQ(alone.work, together.work);
  EXPECT_EQ(alone.stop, Stop::kWorkLimit);
  EXPECT_LT(alone.work, 120'000);
  options.work_limit = 0;
  for (const ListSchedule& schedule : list_schedules()) {
    EXPECT_LT(alone.peak, solve(scheduled(problem, order_by(schedule, problem)), options).load) << schedule.name;
  }
}

TEST(Reorder, ReportsProgressAndStopsWhenCancelled) {
  std::atomic<bool> cancel = false;
  std::vector<Progress> reports;
  Options options = reordering();
  options.cancel = &cancel;
  options.on_progress = [&](const Progress& now) {
    reports.push_back(now);
    cancel = reports.size() >= 3;
  };
  const Result result = solve(tangle(400), options);
  EXPECT_EQ(result.stop, Stop::kCancelled);
  EXPECT_EQ(result.status, Status::kFeasible);
  EXPECT_TRUE(std::ranges::is_sorted(reports, std::greater(), &Progress::peak));
  EXPECT_LE(result.peak, reports.back().peak);
  EXPECT_GE(result.lower_bound, reports.back().lower_bound);
}

}  // namespace
}  // namespace snugfit::test
