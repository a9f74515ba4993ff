// The checker on may_share, branches, clocks and spill costs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "core/checker.h"
#include "core/subproblem.h"
#include "test/support/add_buffer.h"
#include "test/support/model_oracle.h"

namespace snugfit::test {
namespace {

using Offsets = std::vector<Bytes>;

std::string verdict(const Problem& problem, const Offsets& offsets) {
  validate(problem);
  return check(problem, offsets).fault.value_or("valid");
}

std::vector<std::size_t> count_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> buffers(count);
  std::iota(buffers.begin(), buffers.end(), first);
  return buffers;
}

TEST(CheckSharing, AllowsOnlyTheStatedOverlap) {
  Problem problem = live_at_once({8, 8});
  problem.may_share = {{0, 1}};
  EXPECT_EQ(verdict(problem, {4, 4}), "valid");
  EXPECT_EQ(verdict(problem, {8, 0}), "valid");
  EXPECT_EQ(verdict(problem, {0, 3}),
            "buffers '0' and '1' overlap at time 0, in bytes 3 to 8, and not in the way that may_share allows");
  problem.may_share = {{0, 1, 3}};
  EXPECT_EQ(verdict(problem, {0, 3}), "valid");
  for (const Offsets& wrong : {Offsets{0, 2}, Offsets{0, 0}, Offsets{3, 0}})
    EXPECT_NE(verdict(problem, wrong), "valid");
  problem.separations = {{0, 1}};
  EXPECT_NE(verdict(problem, {0, 3}), "valid");
}

TEST(CheckSharing, NamesBuffersThatNoClockOrders) {
  Problem problem;
  problem.size = {8, 8, 16};
  problem.clocks = {2, {0, 0, 0, 0, 2, 2}, {2, 0, 0, 2, 3, 2}};
  EXPECT_EQ(verdict(problem, {0, 8, 0}), "valid");
  EXPECT_EQ(verdict(problem, {0, 4, 0}),
            "buffers '0' and '1' overlap though neither is over before the other, in bytes 4 to 8");
}

// Each buffer of one arm crosses each of the other: ten billion pairs.
TEST(CheckSharing, ListsNoPairsAcrossArms) {
  constexpr Time kArm = 100'000;
  Problem problem;
  Offsets offsets(2 * kArm);
  for (Time b = 0; b < 2 * kArm; ++b) {
    problem.lower.push_back(b < kArm ? b : 0);
    problem.upper.push_back(b < kArm ? b + 1 : kArm);
    problem.size.push_back(b < kArm ? kArm : 1);
    offsets[b] = b < kArm ? 0 : b - kArm;
  }
  problem.branches = {{count_from(0, kArm), count_from(kArm, kArm)}};
  EXPECT_EQ(verdict(problem, offsets), "valid");
  problem.clocks = {1, std::exchange(problem.lower, {}), std::exchange(problem.upper, {})};
  EXPECT_EQ(verdict(problem, offsets), "valid");
  --offsets.back();
  EXPECT_THAT(verdict(problem, offsets), testing::StartsWith("buffers '199998' and '199999' overlap"));
}

TEST(CheckSharing, ListsNoPairsAtOneOffset) {
  constexpr std::size_t kLeaves = 1 << 15;
  Problem problem = live_at_once(std::vector<Bytes>(kLeaves, 8));
  for (std::size_t arm = 1; arm < kLeaves; arm *= 32) {
    for (std::size_t first = 0; first < kLeaves; first += 32 * arm) {
      Branch& branch = problem.branches.emplace_back();
      for (std::size_t each = 0; each < 32; ++each) branch.push_back(count_from(first + each * arm, arm));
    }
  }
  EXPECT_EQ(verdict(problem, Offsets(kLeaves)), "valid");
  problem.branches.erase(problem.branches.begin() + 500);
  EXPECT_NE(verdict(problem, Offsets(kLeaves)), "valid");
}

// Grows a plan by the rules, so that each step is just valid or just invalid. Both see only the buffers so far.
void expect_agreement(const Problem& problem, Random& random, int& valid, int& invalid) {
  const std::vector terms{Term::kTotalPeak, Term::kReuseCost, Term::kSpill};
  std::vector<Placement> plan;
  for (int trial = 0; trial < 40 && plan.size() < problem.buffers(); ++trial) {
    const std::span<const PoolIndex> allowed = problem.pools_of(plan.size());
    plan.push_back({allowed[random.below(allowed.size())], random.below(1 + random.below(8))});
    Offsets offsets;
    std::vector<PoolIndex> pools;
    for (const auto [pool, offset] : plan) {
      pools.push_back(pool);
      offsets.push_back(offset);
    }
    const Problem part = subproblem(problem, count_from(0, plan.size()));
    const CheckResult checked = check(part, offsets, std::nullopt, pools);
    const auto values = judge(part, plan, terms);
    ASSERT_EQ(values.has_value(), !checked.fault) << checked.fault.value_or("");
    ++(values ? valid : invalid);
    for (std::size_t term = 0; values && term < terms.size(); ++term)
      ASSERT_EQ(checked.values[terms[term]], (*values)[term]);
    if (!values) plan.pop_back();
  }
}

TEST(CheckSharing, AgreesWithTheRulesOnEveryMix) {
  Random random(GTEST_FLAG_GET(random_seed));
  int valid = 0;
  int invalid = 0;
  for (int drawn = 0; drawn < 20'000; ++drawn) {
    const auto coin = [&] { return random.below(2) == 0; };
    Problem problem = random_buffers(random);
    problem.pin.clear();
    constrain(problem, {coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin()}, random);
    validate(problem);
    ASSERT_NO_FATAL_FAILURE(expect_agreement(problem, random, valid, invalid)) << drawn;
  }
  EXPECT_GT(std::min(valid, invalid), 40'000);
}

}  // namespace
}  // namespace snugfit::test
