// What an explanation advises, and what it says of graphs and of buffers that may overlap.
#include <gtest/gtest.h>

#include "api/explanation_text.h"
#include "test/support/add_buffer.h"

namespace snugfit::test {
namespace {

using Buffers = std::vector<std::size_t>;

Explanation explained(const Problem& problem, Bytes capacity, bool reorder = false) {
  Options options;
  options.capacity = capacity;
  options.reorder = reorder;
  const Result result = solve(problem, options);
  EXPECT_EQ(result.status, Status::kInfeasible);
  return explain(problem, options, result, OverCapacityPlan::kYes);
}

TEST(Advice, GivesTheFewestBuffersBesideTheFewestBytes) {
  const Problem problem = live_at_once({1, 1, 1, 20, 5, 9});
  const Explanation why = explained(problem, 34);
  EXPECT_EQ(why.spill, (Buffers{0, 1, 2}));
  EXPECT_TRUE(why.spill_is_least);
  EXPECT_EQ(why.fewest, Buffers{4});
  EXPECT_TRUE(why.fewest_is_least);
  EXPECT_EQ(describe(problem, why)[4].sentence,
            "'4' (5) would do instead; that is 1 buffer, the fewest possible, with 5 bytes");
}

TEST(Advice, GoesBySpillCosts) {
  Problem problem = live_at_once({1, 1, 1, 20, 5, 9});
  problem.spill_cost = {9, 9, 9, 2, -1, -1};
  const Explanation why = explained(problem, 34);
  EXPECT_EQ(why.spill, Buffers{3});
  EXPECT_EQ(why.spill_bytes, 20);
  EXPECT_EQ(why.spill_cost, 2);
  EXPECT_TRUE(why.fewest.empty());
}

TEST(Advice, CountsOnlyWhatConflicts) {
  Problem problem = live_at_once({8, 8, 3});
  problem.branches = {{{0}, {1}}};
  EXPECT_EQ(explained(problem, 10).shortfalls.at(0).load, 11);
  problem.branches.clear();
  problem.may_share = {{0, 1}};
  EXPECT_EQ(explained(problem, 10).spill, Buffers{2});

  Problem streams;
  streams.size = {8, 8, 3};
  streams.clocks = {2, {0, 0, 1, 0, 0, 5}, {1, 0, 2, 0, 0, 6}};
  const Explanation why = explained(streams, 10);
  EXPECT_EQ(why.shortfalls.at(0).load, 11);
  EXPECT_EQ(why.spill, Buffers{2});
}

// Two chains, each of which makes 10 bytes and reduces them to 1. The given order makes both first.
Problem two_chains() {
  Problem problem;
  problem.size = {10, 10, 1, 1};
  problem.graph.operators = {{"make_a", {}, {0}}, {"make_b", {}, {1}}, {"sum_a", {0}, {2}}, {"sum_b", {1}, {3}}};
  problem.graph.outputs = {2, 3};
  return problem;
}

TEST(Advice, NamesTheOperatorAndOffersAnotherOrder) {
  const Explanation why = explained(two_chains(), 12);
  EXPECT_EQ(why.shortfalls.at(0).needed, 21);
  EXPECT_EQ(why.shortfalls[0].running, 2U);
  EXPECT_EQ(why.reordered_peak, 12);
  EXPECT_FALSE(explained(two_chains(), 11).reordered_peak);
}

TEST(Advice, ClaimsOnlyWhatHoldsForEveryOrder) {
  const Explanation why = explained(two_chains(), 10, true);
  EXPECT_LE(why.shortfalls.at(0).needed, 12);
  EXPECT_EQ(why.shortfalls[0].enough, 12);
  EXPECT_EQ(why.spill_bytes, 2);
  EXPECT_FALSE(why.spill_is_least);
  EXPECT_EQ(why.over_capacity.value().order.size(), 4U);
}

}  // namespace
}  // namespace snugfit::test
