// Each search over pools and penalties, by itself: in a solve, another would make up for one that did nothing.
#include <gtest/gtest.h>

#include <algorithm>

#include "api/solve.h"
#include "solver/penalties/pair_annealing.h"
#include "solver/pools/cascade.h"
#include "solver/pools/enumeration.h"
#include "solver/pools/eviction.h"
#include "solver/pools/joint_search.h"
#include "solver/pools/pool_cost.h"
#include "solver/pools/pool_peak.h"
#include "test/support/add_buffer.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

// Keeping the largest, or the first to end, leaves no room for the two that would fill the 10 bytes.
Problem knapsack() {
  Problem problem;
  add_buffer(problem, 0, 1, 6);
  add_buffer(problem, 0, 2, 5);
  add_buffer(problem, 0, 2, 5);
  problem.pools = {{.capacity = 10}};
  return problem;
}

class ChoosingPools : public testing::Test {
 protected:
  Problem problem = [] {
    Problem flexible = knapsack();
    flexible.pools.emplace_back();
    flexible.allowed_pools.assign(flexible.buffers(), {0, 1});
    flexible.objective = {Term::kSpill, Term::kTotalPeak};
    return flexible;
  }();
  PoolChoices choices = pool_choices(problem);
  Objective objective = objective_of(problem, std::nullopt, false);
  Assignments assignments{problem, choices, objective, std::nullopt};
  Options options;
  Budget budget{options, problem.buffers(), Budget::Clock::now()};
  ProgressCallback nobody;
  FlexibleState state{assignments, budget, nobody};
  Scores optimum{6, 16};
};

TEST_F(ChoosingPools, TheCascadeFindsTheLeastSpill) {
  Cascades(state, budget).run(budget);
  ASSERT_TRUE(state.incumbent());
  EXPECT_EQ(state.scores(), optimum);
}

TEST_F(ChoosingPools, EnumerationProvesIt) {
  enumerate_pools(state, budget);
  ASSERT_TRUE(state.incumbent());
  EXPECT_EQ(state.scores(), optimum);
  EXPECT_EQ(state.bound(), optimum);
}

TEST_F(ChoosingPools, TheJointSearchProvesIt) {
  JointSearch joint(assignments, budget);
  ASSERT_TRUE(joint.applies());
  for (int step = 0; step < 20 && !state.pools_are_proved(); ++step) joint.improve(state, budget);
  ASSERT_TRUE(state.incumbent());
  EXPECT_EQ(state.scores(), optimum);
  EXPECT_EQ(state.bound(), optimum);
}

TEST(Eviction, BeatsItsGreedyStart) {
  const Problem problem = knapsack();
  const SpillModel model = spill_model(problem, problem.size, 10);
  const Eviction greedy = round_evictions(model, std::vector(model.items.size(), SpillEstimate::kInPart));
  ASSERT_EQ(greedy.price, 10);
  EXPECT_EQ(improve_evictions(model, greedy, 6, kMillisecond, 0, {}).price, 6);
}

// Three buffers that are never live together. Two bytes let them avoid all but the cheapest penalty.
Problem triangle() {
  Problem problem;
  for (Time time = 0; time < 3; ++time) add_buffer(problem, time, time + 1, 1);
  problem.penalties = {{0, 1, 5}, {1, 2, 3}, {0, 2, 1}};
  return problem;
}

TEST(Penalties, AnnealingFindsTheCheapestPlan) {
  const Problem problem = triangle();
  const Lowered lowered = lower(problem, Fidelity::kFull);
  PairGraph graph = conflict_graph(lowered.instance, 2, kSky).value();
  add_penalties(graph, problem, lowered);
  PairIncumbent incumbent{Offsets(graph.size()), 9};
  anneal(graph, incumbent, {.length = kMillisecond, .enough = 1}, {});
  EXPECT_EQ(incumbent.cost, 1);
}

TEST(Penalties, TheEngineAvoidsThemAllWhereThereIsRoom) {
  const Problem problem = triangle();
  const Options options;
  Budget budget(options, problem.buffers(), Budget::Clock::now());
  PoolState pool(problem, 3);
  pool.start_from({0, 0, 0});
  minimize_cost(pool, budget, {});
  EXPECT_EQ(pool.cost(), 0);
  Result result;
  budget.account_to(result);
  EXPECT_EQ(std::ranges::count(result.stats.methods, "pair-listing", &MethodStats::name), 0);
}

TEST(Penalties, BisectionFindsTheLeastPeakAtAHeldCost) {
  const Problem problem = triangle();
  const Options options;
  Budget budget(options, problem.buffers(), Budget::Clock::now());
  PoolState pool(problem, std::nullopt);
  pool.start_from({0, 9, 0});
  pool.hold_cost();
  minimize_peak(pool, 0, budget, {});
  EXPECT_EQ(pool.cost(), 1);
  EXPECT_EQ(pool.peak(), 2);
  EXPECT_EQ(pool.held_bound(), 2);
}

// Pool 1 has a known optimum that no constructor reaches. Pool 0 has a reuse cost that is never proved, which would
// take all the work. Its buffers are `scale` times as large.
Problem endless_cost_then_largest_peak(const Problem& packing, Bytes scale) {
  Problem problem;
  problem.pools = {{.capacity = 90 * scale}, {}};
  for (std::size_t b = 0; b < 60; ++b) {
    add_buffer(problem, static_cast<Time>(b), static_cast<Time>(b) + 3, static_cast<Bytes>(7 + b * 7 % 13) * scale);
    for (std::size_t earlier = 0; earlier + 3 <= b; ++earlier) problem.penalties.push_back({earlier, b});
  }
  problem.allowed_pools.assign(problem.buffers(), {0});
  for (std::size_t b = 0; b < packing.buffers(); ++b) {
    add_buffer(problem, packing.lower[b], packing.upper[b], packing.size[b]);
    problem.allowed_pools.push_back({1});
  }
  problem.objective = {Term::kReuseCost, Term::kMaxPeak};
  return problem;
}

TEST(Terms, TheLargestPeakGetsWorkAfterACostThatIsNeverProved) {
  const Problem packing = generate({Shape::kPlanted, 80}).problem;
  const Bytes optimum = solve(packing).peak;
  // At the second scale pool 0 may pass that optimum, so the two terms are not independent.
  for (const Bytes scale : {Bytes{1}, optimum / 90 + 1}) {
    const Problem problem = endless_cost_then_largest_peak(packing, scale);
    Options options;
    options.work_limit = 0;
    const Bytes constructed = solve(problem, options).by_pool[1].peak;
    ASSERT_GT(constructed, optimum);
    options.work_limit = 60'000;
    const Result result = solve(problem, options);
    ASSERT_EQ(result.status, Status::kFeasible);
    EXPECT_LE(result.by_pool[1].peak, std::max(optimum, 90 * scale));
  }
}

}  // namespace
}  // namespace snugfit::test
