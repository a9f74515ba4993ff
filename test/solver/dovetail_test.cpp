#include "solver/dovetail.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <numeric>

namespace snugfit::test {
namespace {

class Dovetail : public testing::Test {
 protected:
  static constexpr Ticks kAll = 1000 * kMillisecond;

  // It is always open, spends all that it is given, and lists its turns.
  static DovetailedSearch spender(std::vector<Ticks>& turns, Pace pace = Pace::kGeometric) {
    return {.pace = pace,
            .base_effort = [] { return kMillisecond; },
            .is_open = [](int) { return true; },
            .run =
                [&turns](const Allowance& allowance) {
                  allowance.budget.spend("test", turns.emplace_back(allowance.budget.left()));
                }};
  }

  Options options = [] {
    Options limited;
    limited.work_limit = kAll / kMicrosecond;
    return limited;
  }();
  Budget budget{options, 0, Budget::Clock::now()};
  std::vector<Ticks> first;
  std::vector<Ticks> second;
};

TEST_F(Dovetail, TurnsGrowUntilTheBudgetIsSpent) {
  dovetail(std::array{spender(first)}, budget);
  for (Ticks& turn : first) turn /= kMillisecond;
  EXPECT_EQ(first, (std::vector<Ticks>{1, 4, 16, 64, 256, 659}));
  EXPECT_EQ(budget.stop(false), Stop::kWorkLimit);
}

TEST_F(Dovetail, AStretchedTurnTakesNearlyAll) {
  dovetail(std::array{spender(first, Pace::kStretchedLast)}, budget);
  EXPECT_GT(std::ranges::max(first), kAll * 4 / 5);
}

TEST_F(Dovetail, RivalsProbeAndThenShareEqually) {
  dovetail(std::array{spender(first, Pace::kProbeThenShare), spender(second, Pace::kProbeThenShare)}, budget);
  EXPECT_EQ(first, (std::vector{kMillisecond, kAll / 2 - kMillisecond}));
  EXPECT_EQ(second, first);
}

TEST_F(Dovetail, ASearchWithNoRivalSkipsItsProbe) {
  std::array searches{spender(first, Pace::kProbeThenShare), spender(second, Pace::kProbeThenShare)};
  searches[0].is_open = [](int) { return false; };
  dovetail(searches, budget);
  EXPECT_TRUE(first.empty());
  EXPECT_EQ(second, std::vector{kAll});
}

TEST_F(Dovetail, WorkFollowsTheWeights) {
  std::array searches{spender(first), spender(second)};
  searches[0].growth = searches[1].growth = 1;
  searches[1].weight = 3;
  dovetail(searches, budget);
  EXPECT_LE(std::abs(std::reduce(first.begin(), first.end()) - kAll / 4), 5 * kMillisecond);
}

TEST_F(Dovetail, OnlyANeededTurnRunsWithNoBudget) {
  budget.spend("test", kAll);
  std::array searches{spender(first), spender(second)};
  searches[1].needs_first_turn = true;
  dovetail(searches, budget);
  EXPECT_TRUE(first.empty());
  EXPECT_EQ(second.size(), 1);
}

}  // namespace
}  // namespace snugfit::test
