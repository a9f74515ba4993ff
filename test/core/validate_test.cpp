#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "core/problem.h"

namespace snugfit {
namespace {

using testing::StartsWith;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

// "valid", or the blamed buffer and the cause, once `change` is made to a valid problem of two buffers.
template <typename Change>
std::string verdict(Change change) {
  Problem problem;
  problem.lower = {0, 2};
  problem.upper = {10, 8};
  problem.size = {4, 6};
  change(problem);
  try {
    validate(problem);
    return "valid";
  } catch (const InvalidProblem& error) {
    return std::to_string(error.buffer()) + ": " + error.what();
  }
}

std::string verdict_with(std::vector<std::int64_t> Problem::*column, const std::vector<std::int64_t>& values) {
  return verdict([&](Problem& problem) { problem.*column = values; });
}

std::string verdict_with_gaps(const std::vector<Gap>& gaps) {
  return verdict([&](Problem& problem) { problem.gaps = gaps; });
}

TEST(Validate, AcceptsEdgeCases) {
  EXPECT_NO_THROW(validate(Problem{}));
  EXPECT_EQ(verdict_with(&Problem::upper, {0, kLargest}), "valid");
  EXPECT_EQ(verdict_with(&Problem::lower, {-kLargest - 1, -5}), "valid");
  EXPECT_EQ(verdict_with(&Problem::size, {0, 0}), "valid");
  EXPECT_EQ(verdict_with_gaps({{0, 0, 5, 0, 0}, {0, 5, 10, 0, 4}, {1, 3, 3, 0, 0}}), "valid");
}

TEST(Validate, LeavesImpossiblePinsToTheSolver) {
  const auto pin_badly = [](Problem& problem) {
    problem.alignment = {8, 8};
    problem.pin = {3, 3};
  };
  EXPECT_EQ(verdict(pin_badly), "valid");
}

TEST(Validate, RejectsColumnsOfTheWrongLength) {
  for (const auto column : {&Problem::lower, &Problem::upper, &Problem::alignment, &Problem::pin, &Problem::hint}) {
    EXPECT_THAT(verdict_with(column, {1}), testing::HasSubstr("has 1 entries, but size has 2"));
  }
  EXPECT_THAT(verdict([](Problem& problem) { problem.names.push_back("a"); }), StartsWith("1: names has 1"));
}

TEST(Validate, RejectsMalformedBuffers) {
  EXPECT_EQ(verdict_with(&Problem::size, {4, -1}), "1: size -1 is negative");
  EXPECT_EQ(verdict_with(&Problem::upper, {10, 1}), "1: upper 1 is below lower 2");
  EXPECT_EQ(verdict_with(&Problem::alignment, {0, 1}), "0: alignment 0 is not positive");
  EXPECT_THAT(verdict_with(&Problem::pin, {-1, -2}), StartsWith("1: pinned offset -2 is negative"));
  EXPECT_THAT(verdict_with(&Problem::hint, {-2, -1}), StartsWith("0: hint -2 is negative"));
  EXPECT_THAT(verdict_with(&Problem::hint, {0, kMaxTotalBytes + 1}), testing::HasSubstr("past the limit"));
}

TEST(Validate, RejectsMalformedGaps) {
  EXPECT_EQ(verdict_with_gaps({{0, 5, 4, 0, 0}}), "0: gap 5-4 ends before it starts");
  EXPECT_EQ(verdict_with_gaps({{1, 1, 4, 0, 0}}), "1: gap 1-4 is outside the lifetime 2-8");
  EXPECT_EQ(verdict_with_gaps({{1, 4, 9, 0, 0}}), "1: gap 4-9 is outside the lifetime 2-8");
  for (const Gap& gap : {Gap{0, 1, 2, 0, 5}, Gap{0, 1, 2, -1, 2}, Gap{0, 1, 2, 3, 2}}) {
    EXPECT_THAT(verdict_with_gaps({gap}), StartsWith("0: gap 1-2 has the window"));
  }
  EXPECT_EQ(verdict_with_gaps({{0, 1, 4, 0, 0}, {0, 3, 5, 0, 0}}), "0: gap 3-5 starts before the end of gap 1-4");
  EXPECT_EQ(verdict_with_gaps({{1, 3, 4, 0, 0}, {0, 3, 4, 0, 0}}), "0: gaps are not sorted by buffer");
  EXPECT_EQ(verdict_with_gaps({{2, 3, 4, 0, 0}}), "2: a gap belongs to a buffer that does not exist");
}

TEST(Validate, LimitsTheTotalWithoutOverflowing) {
  const auto too_much = StartsWith("1: sizes, alignments and the highest pin add up");
  EXPECT_EQ(verdict_with(&Problem::size, {4, kMaxTotalBytes - 6}), "valid");
  EXPECT_THAT(verdict_with(&Problem::size, {4, kMaxTotalBytes - 5}), too_much);
  EXPECT_THAT(verdict_with(&Problem::size, {4, kLargest}), too_much);
  EXPECT_THAT(verdict_with(&Problem::alignment, {1, kLargest}), too_much);
  EXPECT_THAT(verdict_with(&Problem::pin, {0, kMaxTotalBytes}), too_much);
  EXPECT_EQ(verdict_with(&Problem::pin, {kMaxTotalBytes - 12, kMaxTotalBytes - 12}), "valid");
}

TEST(Validate, NamesWhatIsWrongWithSharing) {
  const auto with_pair = [](MayShare pair) { return verdict([&](Problem& problem) { problem.may_share = {pair}; }); };
  EXPECT_EQ(with_pair({1, 0, 0}), "valid");
  EXPECT_EQ(with_pair({1, 0, -2}), "1: may_share distance -2 of '1' below '0' is negative");
  EXPECT_THAT(with_pair({1, 0, kLargest}), testing::HasSubstr("past the limit"));
  EXPECT_EQ(with_pair({1, 1}), "1: may_share joins the buffer to itself");
  EXPECT_THAT(with_pair({1, 2}), testing::EndsWith("may_share names buffer 2, which does not exist"));
  const auto with_choice = [](const Branch& arms) {
    return verdict([&](Problem& problem) { problem.branches = {{{0}, {1}}, arms}; });
  };
  EXPECT_EQ(with_choice({{1, 1}, {}, {0}}), "valid");
  EXPECT_EQ(with_choice({{1}, {0}, {1}}), "1: branches[1] has '1' in two arms of one choice, 0 and 2");
  EXPECT_THAT(with_choice({{2}}), testing::EndsWith("branches[1] names buffer 2, which does not exist"));
}

TEST(Validate, NamesWhatIsWrongWithClocks) {
  const auto with_clocks = [](const Clocks& clocks, const std::vector<Gap>& gaps = {}) {
    return verdict([&](Problem& problem) {
      problem.lower = problem.upper = {};
      problem.clocks = clocks;
      problem.gaps = gaps;
    });
  };
  const Clocks good{2, {0, 0, -1, 3}, {0, 0, 2, 3}};
  EXPECT_EQ(with_clocks(good), "valid");
  EXPECT_EQ(with_clocks({2, {0, 0, 1, 3}, {0, 0, 2, 2}}), "1: upper 2 on stream 1 is below lower 3");
  EXPECT_THAT(with_clocks({2, {0, 0, 1, 3}, {0, 0, 2}}), testing::HasSubstr("the upper clocks have 3 entries"));
  EXPECT_THAT(with_clocks({1, {0, 0}, {kLargest, 0}}), testing::EndsWith("on stream 0 is above 2^56"));
  EXPECT_THAT(with_clocks({1, {0, -kLargest}, {0, 0}}), testing::EndsWith("on stream 0 is below -2^56"));
  EXPECT_THAT(with_clocks({65, {}, {}}), testing::EndsWith("65 streams, but the limit is 64"));
  EXPECT_EQ(with_clocks(good, {{1, 0, 1}}), "1: gaps cannot be combined with clocks");
  EXPECT_THAT(verdict([&](Problem& problem) { problem.clocks = good; }), testing::HasSubstr("must be left out"));
}

TEST(Validate, NamesWhatIsWrongWithSpillCosts) {
  EXPECT_EQ(verdict_with(&Problem::spill_cost, {-1, 0}), "valid");
  EXPECT_EQ(verdict_with(&Problem::spill_cost, {0, -2}), "1: spill_cost -2 is negative");
  EXPECT_THAT(verdict_with(&Problem::spill_cost, {kLargest, 0}), StartsWith("0: spill_cost"));
  EXPECT_THAT(verdict_with(&Problem::spill_cost, {1}), testing::HasSubstr("spill_cost has 1 entries"));
  const auto spill_twice = [](Problem& problem) {
    problem.pools.resize(3);
    problem.allowed_pools = {{0}, {0, 1, 2}};
    problem.spill_cost = {0, kMaxTotalBytes};
  };
  EXPECT_THAT(verdict(spill_twice), StartsWith("1: each spill_cost"));
}

}  // namespace
}  // namespace snugfit
