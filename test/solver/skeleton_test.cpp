#include "solver/peak/skeleton.h"

#include <gtest/gtest.h>

#include "core/checker.h"
#include "core/lowering/bounds.h"
#include "core/lowering/lowering.h"
#include "solver/peak/constructors.h"
#include "test/support/breeder.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

// The skeleton as the only improver, after the first plan.
struct SkeletonAlone {
  explicit SkeletonAlone(const Problem& problem, int threads = 0) {
    const Lowered lowered = lower(problem);
    Incumbent incumbent{.offsets = {}, .lower_bound = lower_bound_of(lowered.instance)};
    construct_first_plan(lowered.instance, incumbent, {});
    first_peak = incumbent.peak * lowered.unit;
    Scheduler scheduler(threads, {});
    SearchStats stats;
    Accelerator accelerator(Device::kCpu, scheduler);
    Skeleton skeleton(lowered.instance, {}, 0, accelerator);
    while (spent < 200 * kMillisecond && incumbent.peak > incumbent.lower_bound && !skeleton.exhausted())
      spent += skeleton.improve(incumbent, {incumbent.lower_bound, false, 4, kMillisecond, scheduler, stats});
    offsets = lift(problem, lowered, incumbent.offsets);
    EXPECT_FALSE(check(problem, offsets).fault);
    peak = incumbent.peak * lowered.unit;
    bound = incumbent.lower_bound * lowered.unit;
  }

  std::vector<Bytes> offsets;
  Bytes first_peak = 0;
  Bytes peak = 0;
  Bytes bound = 0;
  Ticks spent = 0;
};

TEST(Skeleton, ClosesMostOfTheWasteWhereFewBuffersHoldTheBytes) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Problem problem = generate({Shape::kInference, 5000, seed}).problem;
    const SkeletonAlone alone(problem, 1);
    EXPECT_LT(alone.peak - alone.bound, (alone.first_peak - alone.bound) / 2) << seed;
    EXPECT_EQ(SkeletonAlone(problem, 2).offsets, alone.offsets) << seed;
  }
}

TEST(Skeleton, NeverBoundsAboveAKnownPlanUnderConstraints) {
  const Generated made = generate({Shape::kInference, 5000, 3, kAlignments | kGaps | kPins | kAliases});
  EXPECT_LE(SkeletonAlone(made.problem).bound, check(made.problem, made.witness).peak);
}

TEST(Skeleton, ProvesABoundAboveTheLoadThroughDust) {
  constexpr Bytes kScale = 100'000;
  constexpr Time kStretch = 100;
  for (auto [problem, optimum, load] : breed({}, 10, 1)) {
    for (Bytes& size : problem.size) size *= kScale;
    for (Time& time : problem.lower) time *= kStretch;
    for (Time& time : problem.upper) time *= kStretch;
    for (Time time = std::ranges::max(problem.upper); time-- > 0;) {
      problem.lower.push_back(time);
      problem.upper.push_back(time + 1);
      problem.size.push_back(1);
      problem.alignment.push_back(1);
      problem.pin.push_back(kNoOffset);
    }
    const Bytes bound = SkeletonAlone(problem).bound;
    EXPECT_GE(bound, optimum * kScale);
    EXPECT_LE(bound, optimum * kScale + 1);
  }
}

TEST(Skeleton, RetiresAtOnceWhereMostBuffersMatter) {
  Problem problem;
  for (Time time = 0; time < 3000; ++time) {
    problem.lower.push_back(time);
    problem.upper.push_back(time + 20);
    problem.size.push_back(100 + time * time % 37);
  }
  const SkeletonAlone alone(problem);
  EXPECT_GT(alone.peak, alone.bound);
  EXPECT_LT(alone.spent, kMillisecond);
}

}  // namespace
}  // namespace snugfit::test
