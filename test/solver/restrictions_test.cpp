// Constraints on problems that are too large for an exact search to hide a method's absence.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <string_view>

#include "api/solve.h"
#include "core/lowering/instance_form.h"
#include "core/lowering/lowering.h"
#include "core/lowering/pinned.h"
#include "test/support/add_buffer.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

Result solve_within(const Problem& problem, std::int64_t work, int threads = 0) {
  Options options;
  options.work_limit = work;
  options.threads = threads;
  return solve(problem, options);
}

std::int64_t gains_of(const Result& result, std::string_view method) {
  const auto row = std::ranges::find(result.stats.methods, method, &MethodStats::name);
  return row == result.stats.methods.end() ? 0 : row->gains;
}

// Returns the new buffers.
std::vector<std::size_t> append(Problem& problem, const Problem& more) {
  std::vector<std::size_t> added(more.buffers());
  std::iota(added.begin(), added.end(), problem.buffers());
  for (std::size_t b = 0; b < more.buffers(); ++b) add_buffer(problem, more.lower[b], more.upper[b], more.size[b]);
  return added;
}

void exclude_across(Problem& problem, const std::vector<std::size_t>& arm, const std::vector<std::size_t>& other) {
  for (const std::size_t a : arm) {
    for (const std::size_t b : other) problem.exclusions.push_back({a, b});
  }
}

TEST(Branches, NestedArmsRunInTurnHoweverTheyAreSaid) {
  Problem stated;
  Bytes largest = 0;
  Branch arms;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Generated arm = generate({Shape::kTraining, 300, seed});
    arms.push_back(append(stated, arm.problem));
    largest = std::max(largest, solve(arm.problem).peak);
  }
  add_buffer(stated, -1, std::ranges::max(stated.upper) + 1, 4096);
  std::vector<std::size_t> both = arms[1];
  both.insert(both.end(), arms[2].begin(), arms[2].end());
  Problem spelled = stated;
  stated.branches = {{arms[1], arms[2]}, {arms[0], both}};
  exclude_across(spelled, arms[0], both);
  exclude_across(spelled, arms[1], arms[2]);
  for (const Problem& problem : {stated, spelled}) {
    const Lowered lowered = lower(problem);
    EXPECT_FALSE(lowered.tightened);
    EXPECT_EQ(lowered.instance.blocks.size(), problem.buffers());
    const Result result = solve(problem);
    EXPECT_EQ(result.status, Status::kOptimal);
    EXPECT_EQ(result.peak, largest + 4096);
  }
}

// So many buffers start and end during these arms that they cannot run in turn.
TEST(Branches, AnArmLiesOverItsLookalike) {
  Problem problem = generate({Shape::kTraining, 3000, 1}).problem;
  const Result plain = solve(problem);
  ASSERT_EQ(plain.status, Status::kOptimal);
  Branch& arms = problem.branches.emplace_back(2);
  for (std::size_t buffer = 0; buffer < 3000; buffer += 10) {
    arms[0].push_back(buffer);
    arms[1].push_back(problem.buffers());
    add_buffer(problem, problem.lower[buffer], problem.upper[buffer], problem.size[buffer]);
  }
  problem.names = {};
  ASSERT_TRUE(lower(problem).tightened);
  const Result result = solve(problem);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, plain.peak);
}

TEST(Exclusions, OneLongPairAddsNoBlocksAndIsStillUsed) {
  Problem problem = generate({Shape::kTraining, 3000, 1}).problem;
  const Result plain = solve(problem);
  const Time end = std::ranges::max(problem.upper);
  problem.names = {};
  problem.exclusions = {{problem.buffers(), problem.buffers() + 1}};
  add_buffer(problem, 0, end, 1 << 20);
  add_buffer(problem, 1, end - 1, 1 << 19);
  EXPECT_EQ(lower(problem).instance.blocks.size(), problem.buffers());
  const Result result = solve(problem);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, plain.peak + (1 << 20));
}

Problem chain_of(std::size_t length, Bytes distance) {
  Problem problem;
  for (std::size_t b = 0; b < length; ++b) {
    add_buffer(problem, static_cast<Time>(b), static_cast<Time>(b) + 2, 1024);
    if (b > 0) problem.may_share.push_back({b, b - 1, distance});
  }
  return problem;
}

TEST(OptionalSharing, ALongChainRunsInOnePlaceWithNoSearch) {
  const Result result = solve_within(chain_of(50'000, MayShare::kSameOffset), 0);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, 1024);
}

// The clique bound sees only one step of the walk.
TEST(OptionalSharing, AWalkDownTheAddressesIsProved) {
  const Result result = solve(chain_of(6, 96));
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.peak, 1024 + 5 * 96);
}

// The engine fills the hole between two views, which one more buffer would fit. The crowd has too many pairs to list.
TEST(Mending, UsesTheHolesOfAliasGroups) {
  Problem problem;
  add_buffer(problem, 0, 1, 3);
  for (int buffer = 0; buffer < 1003; ++buffer) add_buffer(problem, 1, 2, 1);
  problem.aliases = {{1, 0, 0}, {2, 0, 2}};
  const Result result = solve(problem);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(gains_of(result, "mending"), 1);
}

TEST(Mending, GivesAPlanForDenseSeparationsWithNoWork) {
  Problem problem;
  for (std::size_t a = 0; a < 400; ++a) {
    add_buffer(problem, static_cast<Time>(a), static_cast<Time>(a) + 1, 8);
    for (std::size_t b = 0; b < a; ++b) {
      if (a % 4 != b % 4) problem.separations.push_back({a, b});
    }
  }
  EXPECT_EQ(solve_within(problem, 0).peak, 32);
  EXPECT_EQ(solve(problem).status, Status::kOptimal);
}

// Each buffer lives for a few operators of one of three streams, of which one in `operators_per_wait` waits.
Problem streams_of(std::size_t buffers, int operators_per_wait) {
  constexpr std::size_t kStreams = 3;
  Random random(1);
  Problem problem;
  problem.clocks.streams = kStreams;
  problem.clocks.upper.resize(buffers * kStreams);
  std::vector clocks(kStreams, std::vector<Time>(kStreams));
  std::vector<std::vector<std::size_t>> live(kStreams);
  const auto release = [&](std::size_t stream, std::size_t kept) {
    for (auto& own = live[stream]; own.size() > kept; own.pop_back()) {
      std::swap(own[random.below(own.size())], own.back());
      std::ranges::copy(clocks[stream], &problem.clocks.upper[own.back() * kStreams]);
    }
  };
  for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
    const std::size_t stream = random.below(kStreams);
    std::vector<Time>& clock = clocks[stream];
    if (random.below(operators_per_wait) == 0)
      std::ranges::transform(clock, clocks[random.below(kStreams)], clock.begin(), std::ranges::max);
    problem.size.push_back(1 + random.below(100));
    problem.clocks.lower.insert(problem.clocks.lower.end(), clock.begin(), clock.end());
    live[stream].push_back(buffer);
    ++clock[stream];
    release(stream, random.below(10));
  }
  for (std::size_t stream = 0; stream < kStreams; ++stream) release(stream, 0);
  return problem;
}

TEST(Mending, GainsOnFirstFitAndGivesTheSameOnMoreThreads) {
  const Problem problem = streams_of(1000, 20);
  const Result alone = solve_within(problem, 100'000, 1);
  EXPECT_GT(gains_of(alone, "mending"), 3);
  EXPECT_LT(alone.peak, alone.lower_bound * 21 / 20);
  EXPECT_EQ(solve_within(problem, 100'000, 4).offsets, alone.offsets);
}

TEST(Streams, ThatSeldomWaitGetAnArenaEach) {
  const Result result = solve_within(streams_of(20'000, 5000), 150'000);
  EXPECT_LT(result.peak, result.lower_bound * 5 / 4);
}

TEST(Drafts, FillTheSpaceBetweenPinsAmongGaps) {
  const Generated made = generate({Shape::kOverlapping, 5000, 1, kPins | kGaps});
  EXPECT_EQ(solve(made.problem).peak, made.optimum);
}

TEST(Pins, MayOverlapOnlyAsTheProblemAllows) {
  Problem problem = chain_of(3, 96);
  problem.pin = {192, 96, kNoOffset};
  EXPECT_EQ(solve(problem).peak, 1024 + 192);
  problem.pin[2] = 1;
  const Result result = solve(problem);
  EXPECT_EQ(result.status, Status::kInfeasible);
  EXPECT_EQ(result.contradiction.buffers, (std::vector<std::size_t>{1, 2}));
}

TEST(Pins, ThatOverlapBecomeDisjointObstaclesOverTheSameCells) {
  const auto covers = [](const std::vector<Obstacle>& obstacles, Section section, Height address) {
    return std::ranges::any_of(obstacles, [&](const Obstacle& o) {
      return o.first <= section && section < o.last && o.low <= address && address < o.high;
    });
  };
  Random random(GTEST_FLAG_GET(random_seed));
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Obstacle> given(1 + random.below(8));
    for (Obstacle& o : given) {
      o = {random.below(8), 0, random.below(8), 0};
      o.last = o.first + 1 + random.below(4);
      o.high = o.low + 1 + random.below(4);
    }
    const std::vector<Obstacle> made = disjoint(given);
    ASSERT_FALSE(find_clash(made));
    for (int cell = 0; cell < 144; ++cell)
      ASSERT_EQ(covers(made, cell / 12, cell % 12), covers(given, cell / 12, cell % 12));
  }
}

}  // namespace
}  // namespace snugfit::test
