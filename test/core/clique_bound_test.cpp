// The clique bound: never above the optimum, and equal to the heaviest clique where it promises to be.
#include "core/lowering/clique_bound.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "api/solve.h"
#include "core/subproblem.h"
#include "io/problem_file.h"
#include "test/support/add_buffer.h"
#include "test/support/model_oracle.h"

namespace snugfit::test {
namespace {

Problem random_lifetimes(std::size_t buffers, Time span, Time longest, Random& random) {
  Problem problem;
  while (problem.buffers() < buffers) {
    const Time lower = random.below(span);
    add_buffer(problem, lower, lower + 1 + random.below(longest), 1 + random.below(100));
  }
  return problem;
}

// Streams that take turns, and now and then wait for one another. A buffer ends where its last readers do.
Problem random_streams(std::size_t buffers, std::size_t streams, int waits_one_in, Random& random) {
  Problem problem;
  problem.clocks.streams = streams;
  std::vector now(streams, std::vector<Time>(streams));
  const auto join = [](std::span<Time> clock, std::span<const Time> other) {
    std::ranges::transform(clock, other, clock.begin(), std::ranges::max);
  };
  for (std::size_t b = 0; b < buffers; ++b) {
    const std::size_t stream = random.below(streams);
    std::vector<Time>& clock = now[stream];
    if (random.below(waits_one_in) == 0) join(clock, now[random.below(streams)]);
    problem.size.push_back(1 + random.below(100));
    problem.clocks.lower.insert(problem.clocks.lower.end(), clock.begin(), clock.end());
    ++clock[stream];
    problem.clocks.upper.insert(problem.clocks.upper.end(), clock.begin(), clock.end());
    const std::size_t read = b - random.below(std::min<std::size_t>(b + 1, 6));
    join(std::span(problem.clocks.upper).subspan(read * streams, streams), clock);
  }
  return problem;
}

// By trying every clique, for problems without gaps, aliases or may_share.
class EveryClique {
 public:
  explicit EveryClique(const Problem& problem) : problem_(problem), later_(problem.buffers()) {
    for (std::size_t a = 0; a < problem.buffers(); ++a) {
      for (std::size_t b = a + 1; b < problem.buffers(); ++b) {
        if (conflict(a, b)) later_[a].push_back(b);
      }
    }
  }

  [[nodiscard]] bool conflict(std::size_t a, std::size_t b) const {
    const auto separates = [&](BufferPair pair) { return std::minmax(pair.first, pair.second) == std::minmax(a, b); };
    return (live_together(problem_, a, b) && !excluded(problem_, a, b)) ||
           std::ranges::any_of(problem_.separations, separates);
  }

  [[nodiscard]] Bytes heaviest() {
    std::vector<std::size_t> all(problem_.buffers());
    std::iota(all.begin(), all.end(), 0);
    extend(all, 0);
    return best_;
  }

 private:
  void extend(const std::vector<std::size_t>& candidates, Bytes weight) {
    best_ = std::max(best_, weight);
    Bytes rest = 0;
    for (const std::size_t b : candidates) rest += problem_.size[b];
    for (auto b = candidates.begin(); b != candidates.end() && weight + rest > best_; rest -= problem_.size[*b++]) {
      std::vector<std::size_t> next;
      std::ranges::set_intersection(candidates, later_[*b], std::back_inserter(next));
      extend(next, weight + problem_.size[*b]);
    }
  }

  const Problem& problem_;
  std::vector<std::vector<std::size_t>> later_;
  Bytes best_ = 0;
};

void expect_heaviest(const Problem& problem) {
  validate(problem);
  EveryClique every(problem);
  const Clique found = heaviest_clique(problem);
  ASSERT_EQ(found.bytes, every.heaviest());
  Bytes sum = 0;
  for (const std::size_t a : found.buffers) {
    sum += problem.size[a];
    for (const std::size_t b : found.buffers) ASSERT_TRUE(a == b || every.conflict(a, b));
    if (!found.time || problem.has_clocks()) continue;
    ASSERT_TRUE(problem.lower[a] <= *found.time && *found.time < problem.upper[a]);
  }
  ASSERT_EQ(sum, found.bytes);
}

class CliqueBound : public testing::Test {
 protected:
  bool coin() { return random.below(2) == 0; }
  std::vector<BufferPair> pairs_among(std::size_t buffers, int most) {
    std::vector<BufferPair> pairs(random.below(most));
    for (auto& [a, b] : pairs) {
      a = random.below(buffers);
      b = (a + 1 + random.below(buffers - 1)) % buffers;
    }
    return pairs;
  }

  Random random{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

TEST_F(CliqueBound, ItsBuffersAloneNeedAsMuchAtAnyEffort) {
  int tight = 0;
  int known = 0;
  while (known < 3000) {
    Problem problem = random_buffers(random);
    problem.pin.clear();
    if (random.below(4) == 0) problem.alignment.assign(problem.buffers(), 2 + random.below(2));
    constrain(problem,
              {.aliases = coin(), .relations = coin(), .may_share = coin(), .branches = coin(), .clocks = coin()},
              random);
    problem.pools.clear();
    const Clique found =
        heaviest_clique(problem, known % 4 == 0 ? std::optional(random.below(Ticks{2000})) : std::nullopt);
    // Members of a group may be joined through a buffer outside the clique.
    const Problem part = problem.aliases.empty() ? subproblem(problem, found.buffers) : problem;
    const Truth truth = enumerate(part, std::vector{Term::kTotalPeak});
    if (!truth.known || !truth.best) continue;
    ASSERT_LE(found.bytes, truth.best->front()) << known;
    tight += found.bytes == truth.best->front() ? 1 : 0;
    ++known;
  }
  EXPECT_GT(tight, known * 8 / 10);
}

TEST_F(CliqueBound, IsExactUnderBranchesExclusionsAndSeparations) {
  for (int drawn = 0; drawn < 1500; ++drawn) {
    Problem problem = random_lifetimes(2 + random.below(30), 1 + random.below(20), 10, random);
    constrain(problem, {.branches = coin(), .clocks = drawn % 4 == 0}, random);
    problem.exclusions = pairs_among(problem.buffers(), coin() ? 10 : 150);
    if (coin()) problem.separations = pairs_among(problem.buffers(), 100);
    ASSERT_NO_FATAL_FAILURE(expect_heaviest(problem)) << drawn;
  }
}

TEST_F(CliqueBound, IsExactOverManyMoments) {
  for (int drawn = 0; drawn < 20; ++drawn) {
    Problem problem = random_lifetimes(400, 400, 16, random);
    constrain(problem, {.branches = coin()}, random);
    problem.exclusions = pairs_among(problem.buffers(), 20'000);
    ASSERT_NO_FATAL_FAILURE(expect_heaviest(problem)) << drawn;
  }
}

TEST_F(CliqueBound, IsTheHeaviestAntichain) {
  for (int drawn = 0; drawn < 300; ++drawn) {
    const bool longer = drawn % 10 == 0;
    const Problem problem =
        random_streams(longer ? 600 : 1 + random.below(40), 1 + random.below(longer ? 3 : 5), longer ? 2 : 6, random);
    ASSERT_NO_FATAL_FAILURE(expect_heaviest(problem)) << drawn;
  }
}

TEST_F(CliqueBound, KnowsHowFarAnOutputCanOverlapItsInputs) {
  Problem problem = live_at_once({100, 120});
  problem.may_share = {{0, 1}};
  EXPECT_EQ(clique_bound(problem), 120);
  problem.may_share = {{0, 1, 10}};
  EXPECT_EQ(clique_bound(problem), 130);
  problem.alignment = {16, 16};
  EXPECT_EQ(clique_bound(problem), 136);
  problem = live_at_once({10, 6, 6});
  problem.may_share = {{0, 1}, {0, 2}};
  EXPECT_EQ(clique_bound(problem), 16);
  problem.may_share = {{0, 1, 1}, {0, 2, 1}};
  EXPECT_EQ(clique_bound(problem), 13);
}

TEST_F(CliqueBound, FindsTheMomentThatWorkInPlaceLeavesHeaviest) {
  Problem problem;
  problem.size = {100, 100, 10, 70, 70};
  problem.clocks = {2, {0, 0, 1, 0, 0, 0, 3, 0, 3, 0}, {2, 0, 3, 0, 0, 1, 4, 0, 4, 0}};
  problem.may_share = {{1, 0}};
  // Too many for a search of the conflicts.
  problem.size.resize(1000);
  problem.clocks.lower.resize(2000);
  problem.clocks.upper.resize(2000);
  const Clique found = heaviest_clique(problem);
  EXPECT_EQ(found.bytes, 150);
  EXPECT_EQ(found.buffers, (std::vector<std::size_t>{2, 3, 4}));
}

TEST_F(CliqueBound, CountsPaddingAndViews) {
  Problem problem = live_at_once({17, 18, 5, 32, 16, 16});
  problem.alignment.assign(6, 16);
  problem.exclusions = {{1, 2}};
  problem.aliases = {{4, 3, 0}, {5, 3, 16}};
  EXPECT_EQ(clique_bound(problem), 32 + 32 + 17);
}

TEST_F(CliqueBound, TakesTheLargerArmHoweverItIsSaid) {
  constexpr std::size_t kArm = 300;
  Problem problem = random_lifetimes(2 * kArm, 1, 1, random);
  const auto middle = problem.size.begin() + kArm;
  const Bytes larger = std::max(std::reduce(problem.size.begin(), middle), std::reduce(middle, problem.size.end()));
  Branch arms(2);
  for (std::size_t a = 0; a < kArm; ++a) {
    arms[0].push_back(a);
    arms[1].push_back(kArm + a);
    for (std::size_t b = kArm; b < 2 * kArm; ++b) problem.exclusions.push_back({a, b});
  }
  EXPECT_EQ(clique_bound(problem), larger);
  problem.exclusions.clear();
  problem.branches = {arms};
  EXPECT_EQ(clique_bound(problem, 0), larger);
}

// A network on four streams, said with separations. Its load is 19% lower.
TEST_F(CliqueBound, ProvesAPlanForSeparatedStreams) {
  Notes notes;
  const Problem problem = read_problem(SNUGFIT_SOURCE_DIR "/test/core/four_streams.json", notes).problem;
  EXPECT_EQ(clique_bound(problem, kMillisecond), 7'902'720);
  EXPECT_FALSE(heaviest_clique(problem, kMillisecond).cut_short);
  EXPECT_TRUE(heaviest_clique(problem, 5 * kMicrosecond).cut_short);
  Options options;
  options.work_limit = 10'000;
  EXPECT_EQ(solve(problem, options).status, Status::kOptimal);
}

TEST_F(CliqueBound, KeepsToItsEffort) {
  Problem problem = random_lifetimes(1500, 1500, 300, random);
  problem.exclusions = pairs_among(1500, 20'000);
  problem.separations = pairs_among(1500, 500'000);
  const Clique least = heaviest_clique(problem, 0);
  const Clique more = heaviest_clique(problem, 10 * kMillisecond);
  EXPECT_TRUE(least.cut_short && more.cut_short);
  EXPECT_GT(least.bytes, 100);
  EXPECT_GE(more.bytes, least.bytes);
  EXPECT_LT(more.ticks, least.ticks + 12 * kMillisecond);
}

TEST_F(CliqueBound, StopsAtAnInterrupt) {
  Problem tangled = random_lifetimes(1500, 1500, 300, random);
  tangled.exclusions = pairs_among(1500, 20'000);
  const std::atomic<bool> cancel = true;
  for (const Problem& problem : {tangled, random_streams(5'000, 16, 50, random)}) {
    const Clique cut = heaviest_clique(problem, 1'000 * kMillisecond, Interrupt(std::nullopt, &cancel));
    EXPECT_TRUE(cut.cut_short);
    EXPECT_LT(cut.ticks, heaviest_clique(problem, 0).ticks + kMillisecond);
  }
}

}  // namespace
}  // namespace snugfit::test
