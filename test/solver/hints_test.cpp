// A valid hint is a plan in hand.
#include <gtest/gtest.h>

#include <algorithm>

#include "api/solve.h"
#include "core/checker.h"
#include "io/json/native_format.h"
#include "test/support/add_buffer.h"
#include "test/support/model_oracle.h"
#include "test/support/shell.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

Options with_work(std::int64_t work) {
  Options options;
  options.work_limit = work;
  return options;
}

void add_hinted(Problem& problem, Time lower, Time upper, Bytes size, Bytes hint) {
  add_buffer(problem, lower, upper, size);
  problem.hint.push_back(hint);
}

void expect_no_worse_than_the_hint(const Problem& problem, const Options& options) {
  const Result result = solve(problem, options);
  ASSERT_TRUE(result.has_plan());
  const TermValues hinted = check(problem, problem.hint, std::nullopt, problem.hint_pool).values;
  const auto differs = [&](const TermResult& standing) { return standing.value != hinted[standing.term]; };
  const auto first = std::ranges::find_if(result.objective, differs);
  ASSERT_TRUE(first == result.objective.end() || first->value < hinted[first->term]);
}

TEST(Hints, AreNeverLostWhateverTheConstraints) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (int planned = 0; planned < 400;) {
    Problem problem = random_buffers(random);
    constrain(problem, {true, true, true, planned % 2 == 0, true}, random);
    const Result cold = solve(problem, with_work(2000));
    if (!cold.has_plan()) continue;
    ++planned;
    problem.hint = cold.offsets;
    problem.hint_pool = cold.pools;
    for (const int work : {0, 30}) {
      ASSERT_NO_FATAL_FAILURE(expect_no_worse_than_the_hint(problem, with_work(work))) << native_problem_text(problem);
    }
  }
}

TEST(Hints, MayUseMoreExclusionsThanTheSearchDoes) {
  constexpr std::size_t kArm = 100;
  Problem problem;
  for (std::size_t b = 0; b < 2 * kArm; ++b) add_hinted(problem, 0, 1, 8, static_cast<Bytes>(b % kArm) * 8);
  for (std::size_t pair = 0; pair < kArm * kArm; ++pair)
    problem.exclusions.push_back({pair / kArm, kArm + pair % kArm});
  Options options = with_work(0);
  EXPECT_EQ(solve(problem, options).peak, 8 * kArm);
  options.capacity = 8 * kArm;
  EXPECT_EQ(solve(problem, options).offsets, problem.hint);

  problem.pools = {{.capacity = 0}, {}};
  problem.allowed_pools.assign(problem.buffers(), {0, 1});
  problem.hint_pool.assign(problem.buffers(), 1);
  EXPECT_EQ(solve(problem, options).offsets, problem.hint);
}

// One pool could be far lower, but pays little only in a packing that is hard to find again. The other is as high, and
// its bound does not show that it must be: the pin leaves a hole that nothing fits.
TEST(Hints, KeepTheirCostWhereTheLargestPeakCannotFall) {
  const Generated packed = generate({Shape::kPlanted, 400, 1});
  const Bytes height = packed.optimum.value_or(0);
  Problem problem;
  for (std::size_t a = 0; a < packed.problem.buffers(); ++a) {
    add_hinted(problem, static_cast<Time>(a), static_cast<Time>(a) + 1, 2 * packed.problem.size[a],
               2 * packed.witness[a]);
    for (std::size_t b = 0; b < a; ++b) {
      const Time start = std::max(packed.problem.lower[a], packed.problem.lower[b]);
      const bool packed_apart = start < std::min(packed.problem.upper[a], packed.problem.upper[b]);
      if (packed_apart || (a + b) % 97 == 0) problem.penalties.push_back({a, b});
    }
  }
  problem.allowed_pools.assign(problem.buffers(), {0});
  add_hinted(problem, 0, 1, height, height);
  problem.pin.assign(problem.buffers(), kNoOffset);
  add_hinted(problem, 0, 1, 1, height - 1);
  problem.pin.push_back(height - 1);
  problem.allowed_pools.resize(problem.buffers(), {1});
  problem.pools.resize(2);
  problem.objective = {Term::kMaxPeak, Term::kReuseCost};
  expect_no_worse_than_the_hint(problem, with_work(5000));
}

TEST(Hints, TooHighToAddUpAreIgnored) {
  Problem problem;
  problem.pools.resize(5);
  for (PoolIndex pool = 0; pool < 5; ++pool) {
    add_hinted(problem, 0, 1, 8, kMaxTotalBytes - 64);
    problem.allowed_pools.push_back({pool});
  }
  EXPECT_EQ(solve(problem, with_work(0)).peak, 40);
}

TEST(Hints, KeepTheirPoolsThroughFiles) {
  ScratchFolder folder;
  folder.write("in.json", R"({"snugfit": 1, "pools": [{"name": "sram", "capacity": 8}, {"name": "dram"}], "buffers": [
      {"id": "a", "live": [0, 1], "size": 8, "pool": ["sram", "dram"], "hint": 0, "hint_pool": "dram"},
      {"id": "b", "live": [0, 1], "size": 8, "pool": ["sram", "dram"], "hint": 0}]})");
  folder.write("plan.json", R"({"snugfit_plan": 1, "placements": [
      {"id": "a", "pool": "sram", "offset": 0}, {"id": "b", "pool": "dram", "offset": 0}]})");
  const auto spills = [&](const std::string& id, const std::string& flags) {
    const std::string script = "snugfit convert in.json -o copy.json && snugfit solve copy.json -o - " + flags;
    return Shell(folder, script).wait().out.find('"' + id + R"(", "pool": "dram")") != std::string::npos;
  };
  EXPECT_TRUE(spills("a", ""));
  EXPECT_TRUE(spills("b", "--hints plan.json"));
}

TEST(Hints, NameOnlyPoolsThatExist) {
  Problem problem;
  add_hinted(problem, 0, 1, 8, 0);
  problem.hint_pool = {1};
  EXPECT_THROW(validate(problem), InvalidProblem);
  problem.hint_pool = {0, 0};
  EXPECT_THROW(validate(problem), InvalidProblem);
}

}  // namespace
}  // namespace snugfit::test
