// The reason for stopping is true, and a plan in hand survives it.
#include <gtest/gtest.h>

#include <algorithm>
#include <new>

#include "api/solve.h"
#include "core/lowering/lowering.h"
#include "cpu/dfs/search_space.h"
#include "test/support/add_buffer.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

// With every method off, the first plan is all there is.
TEST(Stops, ASearchWithNothingLeftToTryBlamesNoLimit) {
  const Problem problem = generate({Shape::kPlanted, 200, 1}).problem;
  Options options;
  options.rules.heuristics = options.rules.ladder = options.rules.subtrees = options.rules.cdcl = false;
  EXPECT_EQ(solve(problem, options).stop, Stop::kExhausted);
  options.time_limit = std::chrono::hours(1);
  const Result result = solve(problem, options);
  EXPECT_EQ(result.status, Status::kFeasible);
  EXPECT_EQ(result.stop, Stop::kExhausted);
}

// Either of the first two buffers can spill, but only one of them shares its bytes there with the third.
TEST(Stops, TheLeastSpillDoesNotEndTheSearchForTheLeastPeak) {
  for (const bool mirrored : {false, true}) {
    Problem problem;
    add_buffer(problem, mirrored ? 1 : 0, mirrored ? 2 : 1, 4);
    add_buffer(problem, 0, 2, 4);
    add_buffer(problem, mirrored ? 0 : 1, mirrored ? 1 : 2, 4);
    for (Time time = 2; time < 80; ++time) add_buffer(problem, time, time + 1, 1);
    problem.pools = {{.capacity = 4}, {}};
    problem.allowed_pools.assign(problem.buffers(), {0, 1});
    problem.allowed_pools[2] = {1};
    const Result result = solve(problem);
    EXPECT_EQ(result.status, Status::kOptimal);
    EXPECT_EQ(result.peak, 8);
  }
}

// The progress callback stands in for an allocation that fails in the midst of the search.
void expect_a_plan_when_memory_runs_out(const Problem& problem, Term term) {
  std::vector<Cost> values;
  Options options;
  options.on_progress = [&](const Progress& now) {
    if (now.term == term) values.push_back(now.value);
    if (!values.empty() && values.back() < values.front()) throw std::bad_alloc();
  };
  const Result result = solve(problem, options);
  EXPECT_EQ(result.stop, Stop::kOutOfMemory);
  ASSERT_EQ(result.status, Status::kFeasible);
  EXPECT_EQ(result.objective.at(0).value, values.back());
}

TEST(Stops, TheBestPlanSurvivesRunningOutOfMemory) {
  const Problem plain = generate({Shape::kTraining, 200, 1}).problem;
  const Bytes load = lower(plain).load * lower(plain).unit;

  Problem penalised = plain;
  penalised.pools = {{.capacity = load * 5 / 4}};
  const std::size_t buffers = plain.buffers();
  for (std::size_t b = 0; b < 60 * buffers; ++b) {
    penalised.penalties.push_back({b % buffers, (b + 1 + b / buffers) % buffers});
  }
  expect_a_plan_when_memory_runs_out(penalised, Term::kReuseCost);

  Problem flexible = plain;
  flexible.pools = {{.capacity = load / 3}, {}};
  flexible.allowed_pools.assign(buffers, {0, 1});
  expect_a_plan_when_memory_runs_out(flexible, Term::kSpill);
}

Problem staircase() {
  constexpr Time kSteps = 131'073;
  Random random(1);
  Problem problem;
  for (Time time = 0; time < kSteps; ++time) add_buffer(problem, time, time + kSteps / 2 + 1, 1 + random.below(1000));
  return problem;
}

TEST(Stops, TablesTooLargeToIndexAreRefused) {
  const Instance instance = lower(staircase()).instance;
  const std::vector<std::uint64_t> keys(instance.size());
  EXPECT_THROW(list_by_section<Index>(instance.sections, instance.blocks, keys, std::identity()), std::bad_alloc);
  EXPECT_THROW(SearchSpace{instance}, std::bad_alloc);
}

}  // namespace
}  // namespace snugfit::test
