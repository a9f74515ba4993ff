// The generated shapes, and the constraints that are added to them.
#include "tools/generate/generate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/checker.h"
#include "core/graph.h"
#include "core/lowering/clique_bound.h"
#include "tools/generate/sampling.h"
#include "tools/metrics/fragmentation.h"

namespace snugfit {
namespace {

using Rows = std::multiset<std::tuple<Time, Time, Bytes>>;

Rows rows_of(const Problem& problem) {
  Rows rows;
  for (std::size_t b = 0; b < problem.buffers(); ++b) rows.emplace(problem.lower[b], problem.upper[b], problem.size[b]);
  return rows;
}

// At each time from 0 to `end`.
std::vector<Bytes> loads_of(const Rows& rows, Time end) {
  std::vector<Bytes> loads(end + 1);
  for (const auto& [lower, upper, size] : rows) {
    for (Time time = lower; time < upper; ++time) loads[time] += size;
  }
  return loads;
}

TEST(Generate, WitnessMeetsEveryConstraint) {
  for (const Shape shape : {Shape::kTraining, Shape::kInference, Shape::kPlanted, Shape::kOverlapping, Shape::kTiled}) {
    for (const std::size_t buffers : {1, 2, 37, 2000}) {
      const Generated made = generate({shape, buffers, buffers, kGeneratedFeatures});
      ASSERT_EQ(made.problem.buffers(), buffers);
      validate(made.problem);
      const CheckResult checked = check(made.problem, made.witness, std::nullopt, std::vector<PoolIndex>(buffers, 1));
      EXPECT_EQ(checked.fault, std::nullopt);
      EXPECT_EQ(checked.values[Term::kReuseCost], 0);
    }
  }
  EXPECT_EQ(features_of(generate({Shape::kPlanted, 2000, 0, kGeneratedFeatures}).problem),
            kGeneratedFeatures | kFlexiblePools);
}

TEST(Generate, OptimumIsBothReachedAndTheLoad) {
  for (const Shape shape : {Shape::kPlanted, Shape::kOverlapping, Shape::kTiled, Shape::kMosaic}) {
    for (const auto& [buffers, constraints] : {std::pair<std::size_t, Features>{3, 0},
                                               {1500, 0},
                                               {1500, kGeneratedFeatures & ~(kPools | kMayShare | kBranches)}}) {
      const Generated made = generate({shape, buffers, 3, constraints});
      const Layout layout = layouts_of(made.problem, made.witness)[0];
      EXPECT_EQ(check(made.problem, made.witness).fault, std::nullopt);
      EXPECT_EQ(layout.peak, made.optimum);
      EXPECT_EQ(fragmentation_of(layout).load, made.optimum);
    }
  }
}

TEST(Generate, OptimumStandsWithSharingAndStreams) {
  for (const Shape shape : {Shape::kPlanted, Shape::kOverlapping, Shape::kTiled, Shape::kMosaic}) {
    for (const Features constraints : {kMayShare, kBranches, kClocks, kGeneratedFeatures & ~kPools}) {
      const Generated made = generate({shape, 1500, constraints, constraints});
      validate(made.problem);
      const CheckResult checked = check(made.problem, made.witness);
      EXPECT_EQ(features_of(made.problem) | kSeparations | kPenalties, constraints | kSeparations | kPenalties);
      EXPECT_EQ(checked.fault, std::nullopt);
      EXPECT_EQ(checked.peak, made.optimum);
      EXPECT_EQ(clique_bound(made.problem), made.optimum) << list_features(constraints);
    }
    const Generated made = generate({shape, 1500, 1, (kGeneratedFeatures & ~kGaps & ~kPools) | kClocks});
    EXPECT_EQ(check(made.problem, made.witness).fault, std::nullopt);
  }
  EXPECT_THROW(std::ignore = generate({Shape::kPlanted, 10, 0, kGaps | kClocks}), std::invalid_argument);
}

TEST(Generate, DataflowIsAGraphOfAnySize) {
  for (const std::size_t operators : {1, 2, 37, 3000}) {
    for (const Features constraints : {Features{0}, constraints_for(Shape::kDataflow) | kClocks}) {
      const Problem graph = generate({Shape::kDataflow, operators, operators, constraints}).problem;
      validate(graph);
      EXPECT_EQ(graph.graph.operators.size(), operators);
      if (operators < 3000) continue;
      const Problem timed = scheduled(graph);
      EXPECT_GT(timed.may_share.size(), 500);
      EXPECT_EQ(timed.clocks.streams, constraints == 0 ? 0 : 4);
    }
  }
  EXPECT_THROW(std::ignore = generate({Shape::kDataflow, 10, 0, kPins}), std::invalid_argument);
}

TEST(Generate, DependsOnTheSeedAlone) {
  const auto sizes = [](std::uint64_t seed) { return generate({Shape::kTraining, 300, seed}).problem.size; };
  EXPECT_EQ(sizes(1), sizes(1));
  EXPECT_NE(sizes(1), sizes(2));
  EXPECT_THROW(std::ignore = generate({Shape::kTraining, kMostGeneratedBuffers + 1}), std::invalid_argument);
}

TEST(Generate, FixedPointDrawsMatchTheRealOnes) {
  for (const std::int64_t value : {1, 2, 27, 1000, 123'456'789}) {
    EXPECT_NEAR(static_cast<double>(fixed_log(value)) / kFixedOne, std::log(value), 0.01) << value;
  }
  constexpr int kDraws = 20'000;
  Random random(1);
  int above_zero = 0;
  int above_one = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const std::int64_t normal = fixed_normal(random);
    above_zero += normal > 0 ? 1 : 0;
    above_one += normal > kFixedOne ? 1 : 0;
  }
  EXPECT_NEAR(above_zero, 0.5 * kDraws, 0.01 * kDraws);
  EXPECT_NEAR(above_one, 0.159 * kDraws, 0.01 * kDraws);
}

TEST(Generate, ChainMirrorsSomeCopiesAndCrossesEverySeam) {
  Problem source;
  source.lower = {-3, -3, 0};
  source.upper = {7, -1, 4};
  source.size = {5, 7, 0};
  const Rows rows = rows_of(generate({.shape = Shape::kChained, .sources = {&source, 1}, .copies = 20}).problem);
  ASSERT_EQ(rows.size(), 20 * 2 + 21);
  std::size_t mirrored = 0;
  for (Time start = 0; start < 200; start += 10) {
    EXPECT_EQ(rows.count({start, start + 10, 5}), 1);
    EXPECT_EQ(rows.count({start, start + 2, 7}) + rows.count({start + 8, start + 10, 7}), 1);
    mirrored += rows.count({start + 8, start + 10, 7});
  }
  EXPECT_GT(mirrored, 0);
  EXPECT_LT(mirrored, 20);
  Time handover = 0;
  for (const auto& [lower, upper, size] : rows) {
    if (size != 16384) continue;
    EXPECT_EQ(std::exchange(handover, upper), lower);
    EXPECT_TRUE(upper % 10 != 0 || upper == 200) << upper;
  }
  EXPECT_EQ(handover, 200);
}

TEST(Generate, ScratchpadFitsItsShareAndHasRoomForNoOtherBuffer) {
  Problem source = generate({Shape::kMosaic, 2000}).problem;
  for (Bytes& size : source.size) size *= 64;
  const Time end = std::ranges::max(source.upper);
  const Rows all = rows_of(source);
  const std::vector<Bytes> all_loads = loads_of(all, end);
  std::set<Time> times(source.lower.begin(), source.lower.end());
  times.insert(source.upper.begin(), source.upper.end());
  std::vector<Bytes> samples;
  samples.reserve(times.size());
  for (const Time time : times) samples.push_back(all_loads[time]);
  std::ranges::sort(samples);
  const Bytes capacity = (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2 * 3 / 10;

  for (Bytes& size : source.size) size -= 63;
  const Rows kept =
      rows_of(generate({.shape = Shape::kScratchpad, .sources = {&source, 1}, .share_per_million = 300'000}).problem);
  ASSERT_TRUE(std::ranges::includes(all, kept));
  const std::vector<Bytes> loads = loads_of(kept, end);
  EXPECT_LE(std::ranges::max(loads), capacity);
  for (const auto& row : all) {
    const auto [lower, upper, size] = row;
    if (size > capacity / 4) {
      EXPECT_FALSE(kept.contains(row));
    } else if (kept.count(row) < all.count(row)) {
      EXPECT_GT(*std::max_element(loads.begin() + lower, loads.begin() + upper) + size, capacity);
    }
  }
}

TEST(Generate, ShapesWithSourcesTakeConstraints) {
  const Problem source = generate({Shape::kTiled, 300}).problem;
  for (const Shape shape : {Shape::kChained, Shape::kScratchpad}) {
    const Generated made = generate({shape, 1, 0, kGeneratedFeatures & ~kPools, {&source, 1}, 3, 500'000});
    validate(made.problem);
    EXPECT_EQ(check(made.problem, made.witness).fault, std::nullopt);
    EXPECT_FALSE(made.problem.aliases.empty());
    EXPECT_THROW(std::ignore = generate({shape}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace snugfit
