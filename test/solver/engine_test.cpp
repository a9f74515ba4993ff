// The engine on problems too large for brute force. solve() checks every plan, so a result is a valid one.
#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>

#include <numeric>

#include "api/solve.h"
#include "test/support/planted.h"

namespace snugfit::test {
namespace {

Options working_for(std::int64_t milliseconds) {
  Options options;
  options.work_limit = 1000 * milliseconds;
  return options;
}

// The problem's copies one after another in time.
Problem repeat(const Problem& once, int times) {
  const Time length = std::ranges::max(once.upper);
  Problem all;
  for (int copy = 0; copy < times; ++copy) {
    for (std::size_t buffer = 0; buffer < once.buffers(); ++buffer) {
      all.lower.push_back(once.lower[buffer] + copy * length);
      all.upper.push_back(once.upper[buffer] + copy * length);
      all.size.push_back(once.size[buffer]);
    }
  }
  return all;
}

TEST(Engine, GivesTheSameBytesAtAnyThreadCount) {
  const tbb::global_control more_threads_than_cores(tbb::global_control::max_allowed_parallelism, 8);
  for (const Problem& problem :
       {Planted(400, 1).align().problem, Planted(6000, 2).problem, repeat(Planted(700, 3).problem, 8),
        Planted(3000, 4).align().pin().open_gaps().problem}) {
    Options options = working_for(250);
    options.threads = 1;
    const Result expected = solve(problem, options);
    for (const int threads : {2, 8}) {
      options.threads = threads;
      const Result result = solve(problem, options);
      EXPECT_EQ(result.offsets, expected.offsets) << problem.buffers() << " buffers on " << threads << " threads";
      EXPECT_EQ(result.lower_bound, expected.lower_bound);
      EXPECT_EQ(result.work, expected.work);
    }
  }
}

TEST(Engine, ProvesPlantedPackingsOptimal) {
  for (const Problem& problem :
       {Planted(300, 5).problem, Planted(2000, 6).problem, repeat(Planted(300, 7).problem, 20)}) {
    const Result result = solve(problem);
    EXPECT_EQ(result.status, Status::kOptimal);
    EXPECT_EQ(result.peak, Planted::kOptimum);
  }
}

TEST(Engine, SaysUnknownWhenALimitComesBeforeAFit) {
  Options options = working_for(0);
  options.capacity = Planted::kOptimum;
  const Result result = solve(Planted(2000, 8).problem, options);
  EXPECT_EQ(result.status, Status::kUnknown);
  EXPECT_EQ(result.stop, Stop::kWorkLimit);
}

TEST(Engine, ReturnsItsBestPlanWhenCancelled) {
  std::atomic<bool> cancel = false;
  int rounds = 0;
  Progress last;
  Options options;
  options.cancel = &cancel;
  options.on_progress = [&](const Progress& progress) {
    last = progress;
    cancel = ++rounds == 3;
  };
  const Result result = solve(Planted(20'000, 9).problem, options);
  EXPECT_EQ(result.status, Status::kFeasible);
  EXPECT_EQ(result.stop, Stop::kCancelled);
  EXPECT_EQ(result.peak, last.peak);
}

TEST(Engine, KeepsHintsThatAreOptimal) {
  Planted planted(5000, 10);
  planted.align().pin().problem.hint = planted.offsets;
  EXPECT_EQ(solve(planted.problem).offsets, planted.offsets);
}

TEST(Engine, RepairsHintsWithLessWorkThanAColdStartAndMovesFewBuffers) {
  Problem problem = repeat(Planted(300, 5).problem, 10);
  const Result cold = solve(problem);
  problem.hint = cold.offsets;
  for (std::size_t buffer = 50; buffer < problem.buffers(); buffer += 100)
    problem.hint[buffer] = buffer % 200 == 50 ? kNoOffset : 0;
  const Result warm = solve(problem);
  EXPECT_EQ(warm.peak, cold.peak);
  EXPECT_LT(warm.work, cold.work);
  EXPECT_GT(std::inner_product(warm.offsets.begin(), warm.offsets.end(), cold.offsets.begin(), 0U, std::plus(),
                               std::equal_to()),
            problem.buffers() / 2);
}

TEST(Engine, BoundsThePaddingOfAlignedBuffersAmongOthers) {
  Problem problem;
  problem.size.assign(100, 40);
  problem.alignment.assign(100, 64);
  problem.size.push_back(7);
  problem.alignment.push_back(1);
  problem.lower.assign(101, 0);
  problem.upper.assign(101, 1);
  EXPECT_EQ(solve(problem, working_for(0)).lower_bound, 99 * 64 + 40);
}

TEST(Engine, NeedsNoSearchForBuffersOfOneSize) {
  Problem problem = Planted(5000, 15).problem;
  std::ranges::fill(problem.size, 4096);
  EXPECT_EQ(solve(problem, working_for(0)).status, Status::kOptimal);
}

TEST(Engine, BoundsTheWorkOfAFirstPlanAmongThousandsOfPins) {
  constexpr Bytes kPins = 2000;
  Problem problem;
  for (Bytes buffer = 0; buffer < 10 * kPins; ++buffer) {
    problem.size.push_back(buffer < kPins ? 1 : 3 + buffer % 7 + buffer / kPins);
    problem.pin.push_back(buffer < kPins ? 8 * buffer + buffer % 3 : kNoOffset);
  }
  problem.lower.assign(problem.size.size(), 0);
  problem.upper.assign(problem.size.size(), 1);
  const Result result = solve(problem, working_for(0));
  EXPECT_TRUE(result.has_plan());
  EXPECT_LT(result.work, 25 * std::ssize(problem.size));
}

}  // namespace
}  // namespace snugfit::test
