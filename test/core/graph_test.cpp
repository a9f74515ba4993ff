#include "core/graph.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "api/solve.h"
#include "core/checker.h"
#include "test/support/model_oracle.h"
#include "test/support/random_graph.h"

namespace snugfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

// x -> relu -> a -> pool -> y, and x -> side -> s.
Problem sample() {
  Problem problem;
  problem.size = {64, 64, 16, 8};
  for (const char* name : {"x", "a", "y", "s"}) problem.names.push_back(name);
  problem.graph = {{{.name = "relu", .reads = {0}, .writes = {1}, .in_place = {{1, 0}}},
                    {.name = "pool", .reads = {1}, .writes = {2}},
                    {.name = "side", .reads = {0}, .writes = {3}}},
                   {2}};
  return problem;
}

const std::vector<std::size_t> side_first{2, 0, 1};

TEST(Graph, LifetimesAndInPlaceFollowTheOrder) {
  Problem problem = sample();
  const Problem listed = scheduled(problem);
  EXPECT_THAT(listed.lower, ElementsAre(0, 0, 1, 2));
  EXPECT_THAT(listed.upper, ElementsAre(3, 2, 3, 3));
  EXPECT_TRUE(listed.may_share.empty());
  EXPECT_THAT(scheduled(problem, side_first).upper, ElementsAre(2, 3, 3, 1));
  EXPECT_EQ(scheduled(problem, side_first).may_share.size(), 1);
  problem.graph.outputs.push_back(0);
  EXPECT_TRUE(scheduled(problem, side_first).may_share.empty());
}

TEST(Graph, InPlaceNeedsTheOtherStreamsReadersToBeDone) {
  Problem problem = sample();
  problem.graph.operators[2].stream = 7;
  EXPECT_TRUE(scheduled(problem, side_first).may_share.empty());
  EXPECT_THAT(on_timeline(problem, side_first).upper, ElementsAre(2, 3, 3, 1));
  problem.graph.operators[0].after = {2};
  EXPECT_EQ(scheduled(problem, side_first).may_share.size(), 1);
}

TEST(Graph, BuffersOnStreamsConflictUnlessOneIsOverFirstInEveryRun) {
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    Problem problem;
    problem.size.assign(6, 1);
    give_graph(problem, 5, {.streams = 3}, random);
    // On one stream, with the streams' orders as `after`, each order is a run.
    Problem runs = problem;
    std::vector<Operator>& operators = runs.graph.operators;
    for (std::size_t later = 0; later < operators.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        if (problem.graph.operators[earlier].stream == operators[later].stream)
          operators[later].after.push_back(earlier);
      }
      operators[later].stream = 0;
    }
    std::vector<Problem> timelines;
    for (const auto& order : all_orders(runs.graph)) timelines.push_back(scheduled(runs, order));
    const auto is_written = [&](std::size_t buffer) {
      return std::ranges::any_of(operators,
                                 [&](const Operator& op) { return std::ranges::count(op.writes, buffer) > 0; });
    };
    for (std::size_t a = 0; a < 6; ++a) {
      for (std::size_t b = 0; b < a && is_written(a); ++b) {
        if (!is_written(b)) continue;
        const auto is_always_over = [&](std::size_t first, std::size_t second) {
          return std::ranges::all_of(timelines,
                                     [&](const Problem& run) { return run.upper[first] <= run.lower[second]; });
        };
        ASSERT_EQ(live_together(scheduled(problem), a, b), !is_always_over(a, b) && !is_always_over(b, a)) << trial;
      }
    }
  }
}

// Buffer 1 is a view of 0, and 2 may take the view's place.
Problem through_a_view(Bytes displacement, std::vector<std::size_t> reads) {
  Problem problem;
  problem.size = {64, 64 - displacement, 64 - displacement};
  problem.aliases = {{1, 0, displacement}};
  problem.graph.operators = {{.reads = {0}, .writes = {1}},
                             {.reads = std::move(reads), .writes = {2}, .in_place = {{2, 1}}}};
  return problem;
}

TEST(Graph, InPlaceWorksOnAViewUnlessItsBaseIsStillToBeRead) {
  for (const Bytes displacement : {0, 16}) {
    EXPECT_EQ(solve(through_a_view(displacement, {1})).peak, 64);
    Problem problem = through_a_view(displacement, {1, 0});
    EXPECT_EQ(solve(problem).peak, 64);
    EXPECT_TRUE(check(problem, std::vector<Bytes>{0, displacement, displacement + 1}).fault);
    problem.graph.operators.push_back({.reads = {0}});
    EXPECT_EQ(solve(problem).peak, 128 - displacement);
    EXPECT_TRUE(check(problem, std::vector<Bytes>{0, displacement, displacement}).fault);
  }
}

TEST(Graph, InPlaceSparesAnotherViewThatItsOperatorReads) {
  Problem problem = through_a_view(0, {1, 3});
  problem.size.push_back(64);
  problem.aliases.push_back({3, 0, 0});
  problem.graph.operators[0].writes.push_back(3);
  EXPECT_EQ(solve(problem).peak, 128);
}

TEST(Graph, CheckerVerifiesTheOrderAndTheOffsetsUnderIt) {
  Problem problem = sample();
  const auto fault = [&](const std::vector<std::size_t>& order) {
    return check(problem, std::vector<Bytes>{0, 0, 64, 64}, std::nullopt, {}, order).fault;
  };
  EXPECT_FALSE(fault(side_first));
  EXPECT_THAT(fault({}),
              Optional(HasSubstr("'x' and 'a' overlap while 'relu' runs, in bytes 0 to 64; in_place does not "
                                 "apply, since the bytes of 'x' may be needed after 'relu'")));
  EXPECT_THAT(check(problem, std::vector<Bytes>{0, 8, 72, 72}, std::nullopt, {}, side_first).fault,
              Optional(HasSubstr("while 'relu' runs, in bytes 8 to 64, and not in the way that in_place allows")));
  EXPECT_THAT(fault({2, 1, 0}), Optional(HasSubstr("'pool' comes before 'relu', which writes its input 'a'")));
  EXPECT_THAT(fault({2, 0}), Optional(HasSubstr("lacks operator 'pool'")));
  EXPECT_THAT(fault({2, 0, 0}), Optional(HasSubstr("'relu' twice")));
  EXPECT_THAT(fault({2, 0, 3}), Optional(HasSubstr("operator 3, which does not exist")));
  problem.graph.operators[2].after = {0};
  EXPECT_THAT(fault(side_first), Optional(HasSubstr("'side' comes before 'relu', but must run after it")));
}

TEST(Graph, MessagesNameWhatIsWrong) {
  const auto expect_refusal = [](const std::function<void(Problem&, std::vector<Operator>&)>& spoil, const char* text) {
    Problem problem = sample();
    spoil(problem, problem.graph.operators);
    EXPECT_THAT([&] { validate(problem); }, ThrowsMessage<InvalidProblem>(HasSubstr(text)));
  };
  using Operators = std::vector<Operator>;
  expect_refusal([](Problem&, Operators& ops) { ops[0].after = {1}; },
                 "cycle: 'relu' runs after 'pool', which reads 'a' from 'relu'");
  expect_refusal([](Problem&, Operators& ops) { ops[2].reads = {3}; }, "'side' reads 's' from 'side' (for a mutation");
  expect_refusal([](Problem&, Operators& ops) { ops[2].writes = {1}; },
                 "'a' has two writers, the operators 'relu' and 'side'");
  expect_refusal([](Problem&, Operators& ops) { ops[1].reads = {9}; }, "'pool' reads buffer 9, which does not exist");
  expect_refusal([](Problem&, Operators& ops) { ops[1].after = {9}; }, "'pool' is after operator 9");
  expect_refusal([](Problem&, Operators& ops) { ops[0].in_place = {{0, 1}}; }, "['x', 'a'], but does not write 'x'");
  expect_refusal([](Problem&, Operators& ops) { ops[0].in_place = {{1, 2}}; }, "but does not read 'y'");
  expect_refusal([](Problem&, Operators& ops) { ops[0].in_place = {{1, 0, -2}}; }, "distance -2 is negative");
  expect_refusal([](Problem&, Operators& ops) { ops[0].stream = -1; }, "'relu' has the negative stream");
  expect_refusal([](Problem& problem, Operators&) { problem.graph.outputs = {4}; }, "output buffer 4");
  expect_refusal([](Problem& problem, Operators&) { problem.gaps = {{1, 1, 3}}; }, "outside the lifetime 0-2");
  expect_refusal(
      [](Problem& problem, Operators& ops) {
        problem.gaps = {{0, 1, 2}};
        ops[2].stream = 1;
      },
      "need a single stream");
}

}  // namespace
}  // namespace snugfit::test
