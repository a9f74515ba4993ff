// Each improver by itself, through its switch, and the statistics that say what each did.
#include <gtest/gtest.h>

#include "api/solve.h"
#include "core/util/integer_math.h"
#include "test/support/breeder.h"
#include "test/support/planted.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

constexpr Rules kNoMethods{.constructors = false,
                           .crux = false,
                           .skeleton = false,
                           .windows = false,
                           .ejection = false,
                           .ladder = false,
                           .subtrees = false,
                           .cdcl = false};

Result solve_by(const Problem& problem, std::string_view method, std::int64_t work_limit) {
  Options options;
  options.work_limit = work_limit;
  options.rules = kNoMethods;
  options.rules.*std::ranges::find(kRuleSwitches, method, &RuleSwitch::name)->enabled = true;
  return solve(problem, options);
}

Bytes first_peak_of(const Problem& problem) {
  Options options;
  options.work_limit = 0;
  return solve(problem, options).peak;
}

Problem generated(Shape shape, std::size_t buffers, Features constraints = 0) {
  return generate({.shape = shape, .buffers = buffers, .seed = 1, .constraints = constraints}).problem;
}

void expect_closes_a_share(const Problem& problem, std::string_view method, int percent) {
  const Bytes first_peak = first_peak_of(problem);
  const Result result = solve_by(problem, method, 400'000);
  EXPECT_GT(100 * (first_peak - result.peak), percent * (first_peak - result.lower_bound)) << method;
  const auto row = std::ranges::find(result.stats.methods, method, &MethodStats::name);
  ASSERT_NE(row, result.stats.methods.end());
  EXPECT_GT(row->gains, 0);
}

TEST(Improvers, EachHeuristicClosesMuchOfTheGapAlone) {
  expect_closes_a_share(generated(Shape::kInference, 5000), "constructors", 10);
  expect_closes_a_share(Planted(3000, 11).problem, "crux", 10);
  expect_closes_a_share(Planted(3000, 11).problem, "windows", 30);
  expect_closes_a_share(Planted(3000, 14).align().pin().open_gaps().problem, "windows", 30);
  expect_closes_a_share(generated(Shape::kPlanted, 1000), "ejection", 60);
}

// These are mostly blocks that the reduction leaves out, so it has to put them back, and take some in.
TEST(Improvers, EjectionClosesMostOfTheGapUnderEveryConstraint) {
  expect_closes_a_share(generated(Shape::kInference, 5000), "ejection", 50);
  expect_closes_a_share(Planted(3000, 12).problem, "ejection", 90);
  expect_closes_a_share(Planted(3000, 14).align().pin().open_gaps().problem, "ejection", 70);
  expect_closes_a_share(generated(Shape::kPlanted, 500, kAliases | kSeparations), "ejection", 30);
}

TEST(Improvers, EjectionSolvesALongGraphThatIsCompletedByStretches) {
  EXPECT_EQ(solve_by(generated(Shape::kTiled, 90'000), "ejection", 3'000'000).status, Status::kOptimal);
}

TEST(Improvers, EachExactSearchProvesAnOptimumAboveTheLoadAlone) {
  for (const Specimen& specimen : breed({}, 10, 1)) {
    for (const std::string_view method : {"ladder", "subtrees", "cdcl"}) {
      const Result result = solve_by(specimen.problem, method, 1'000'000);
      EXPECT_EQ(result.status, Status::kOptimal) << method;
      EXPECT_EQ(result.peak, specimen.optimum) << method;
    }
  }
}

TEST(Improvers, WithNoneLeftTheSearchSaysSo) {
  const Result result = solve_by(generated(Shape::kPlanted, 300), "constructors", 1'000'000);
  EXPECT_EQ(result.status, Status::kFeasible);
  EXPECT_EQ(result.stop, Stop::kExhausted);
}

TEST(Improvers, ACrowdTooLargeForTheExactSearchStillGetsAPlan) {
  Random random(1);
  Problem problem;
  for (Time start = 0; start < 131'073; ++start) {
    problem.lower.push_back(start);
    problem.upper.push_back(start + 65'537);
    problem.size.push_back(1 + random.below(1000));
  }
  Options options;
  options.rules.heuristics = false;
  const Result result = solve(problem, options);
  EXPECT_TRUE(result.has_plan());
  EXPECT_EQ(result.stop, Stop::kExhausted);
}

TEST(SearchStats, AddUpToTheWorkAndAreTheSameAtAnyThreadCount) {
  const Problem problem = generated(Shape::kPlanted, 20'000);
  Options options;
  options.work_limit = 400'000;
  options.threads = 1;
  const Result alone = solve(problem, options);
  EXPECT_EQ(alone.stats.ticks(), alone.work * 1000);
  EXPECT_GT(alone.stats.parallelism(), 1.5);
  options.threads = 2;
  const Result shared = solve(problem, options);
  EXPECT_EQ(shared.offsets, alone.offsets);
  EXPECT_EQ(shared.stats.parallelism(), alone.stats.parallelism());
}

}  // namespace
}  // namespace snugfit::test
