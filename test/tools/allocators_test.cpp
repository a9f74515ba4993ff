// The run-time allocators and the baselines.
#include "tools/simulate/allocators.h"

#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "core/lowering/instance.h"
#include "core/util/integer_math.h"
#include "tools/baselines/baselines.h"
#include "tools/generate/generate.h"
#include "tools/simulate/projection.h"
#include "tools/simulate/replay.h"

namespace snugfit {
namespace {

using Plan = std::vector<Bytes>;

// Lower, upper, size and alignment.
Problem problem_of(const std::vector<std::array<std::int64_t, 4>>& rows) {
  Problem problem;
  for (const auto& [lower, upper, size, alignment] : rows) {
    problem.lower.push_back(lower);
    problem.upper.push_back(upper);
    problem.size.push_back(size);
    problem.alignment.push_back(std::max<Bytes>(1, alignment));
  }
  return problem;
}

Problem random_problem(Random& random, bool aligned) {
  std::vector<std::array<std::int64_t, 4>> rows(1 + random.below(60));
  for (auto& row : rows) {
    const Time lower = random.below(40);
    row = {lower, lower + 1 + random.below(15), 1 + random.below(50), aligned ? 2 * (1 + random.below(6)) : 1};
  }
  return problem_of(rows);
}

const AllocatorKind& kind_named(std::string_view name) {
  return *std::ranges::find(allocator_kinds(), name, &AllocatorKind::name);
}

Plan played(const Problem& problem, std::string_view name, Bytes limit = kUnlimited) {
  Plan offsets;
  for (const Grant& grant : Trace(problem).play(*kind_named(name).make(limit)).grants) {
    offsets.push_back(grant.offset);
  }
  return offsets;
}

Plan planned(const Problem& problem, std::string_view name, const BaselineOptions& options = {}) {
  return run_baseline(*baseline_named(name), problem, options).value().offsets;
}

// The slow way: list the gaps among the buffers placed so far, and take the one with the lowest `rank`. The gap above
// them all ends at the peak so far if `bounded`, and is taken when no other fits.
template <class Rank>
Plan by_gaps(const Problem& problem, const std::vector<std::size_t>& order, bool bounded, Rank rank) {
  Plan offsets(problem.buffers(), kNoOffset);
  Bytes peak = 0;
  for (const std::size_t buffer : order) {
    std::multimap<Bytes, Bytes> taken;
    for (const std::size_t other : order) {
      const bool meets = problem.lower[other] < problem.upper[buffer] && problem.lower[buffer] < problem.upper[other];
      if (meets && offsets[other] != kNoOffset) taken.emplace(offsets[other], offsets[other] + problem.size[other]);
    }
    taken.emplace(bounded ? peak : kSky, 0);
    std::map<std::pair<Bytes, Bytes>, Bytes> choices;
    Bytes start = 0;
    for (const auto& [low, high] : taken) {
      start = round_up(start, problem.alignment[buffer]);
      if (low - start >= problem.size[buffer]) choices[{rank(low - start), start}] = start;
      start = std::max(start, high);
    }
    offsets[buffer] = choices.empty() ? start : choices.begin()->second;
    peak = std::max(peak, offsets[buffer] + problem.size[buffer]);
  }
  return offsets;
}

template <class Key>
std::vector<std::size_t> ordered(const Problem& problem, Key key) {
  std::vector<std::size_t> order(problem.buffers());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

Bytes lowest(Bytes /*gap*/) { return 0; }
Bytes smallest(Bytes gap) { return gap; }
Bytes largest(Bytes gap) { return -gap; }

TEST(Allocators, FitsAgreeWithTheirDefinitions) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const Problem problem = random_problem(random, false);
    const auto by_time = ordered(problem, [&](std::size_t b) { return problem.lower[b]; });
    ASSERT_EQ(played(problem, "first-fit"), by_gaps(problem, by_time, true, lowest));
    ASSERT_EQ(played(problem, "best-fit"), by_gaps(problem, by_time, true, smallest));
    ASSERT_EQ(played(problem, "worst-fit"), by_gaps(problem, by_time, true, largest));
    const auto by_size = ordered(
        problem, [&](std::size_t b) { return std::pair(-problem.size[b], problem.lower[b] - problem.upper[b]); });
    ASSERT_EQ(planned(problem, "first-fit-decreasing"), by_gaps(problem, by_size, false, lowest));
    ASSERT_EQ(planned(problem, "xla-best-fit"), by_gaps(problem, by_size, false, smallest));

    const Problem aligned = random_problem(random, true);
    const auto by_start = ordered(aligned, [&](std::size_t b) { return aligned.lower[b]; });
    ASSERT_EQ(planned(aligned, "mlir-best-fit"), by_gaps(aligned, by_start, true, smallest));
  }
}

// At each time, the live blocks hold their aligned buffers, lie apart, and stay within the peak and the limit.
TEST(Allocators, BlocksNeverOverlap) {
  Random random(2);
  for (int round = 0; round < 60; ++round) {
    const Problem problem = random_problem(random, round % 2 == 0);
    const Bytes limit = round % 3 == 0 ? kUnlimited : 100 << random.below(10);
    const Trace trace(problem);
    for (const AllocatorKind& kind : allocator_kinds()) {
      for (Time time = round % 4; time < 45; time += 4) {
        const std::unique_ptr<Allocator> allocator = kind.make(limit);
        const std::vector<Grant> grants = trace.play(*allocator, time).grants;
        std::multimap<Bytes, Bytes> blocks{{allocator->peak(), limit}};
        for (std::size_t b = 0; b < grants.size(); ++b) {
          if (grants[b].offset == kNoOffset || problem.upper[b] <= time) continue;
          const Bytes offset = allocator->offset_of(grants[b]);
          ASSERT_LE(round_up(offset, problem.alignment[b]) + problem.size[b], offset + grants[b].size) << kind.name;
          blocks.emplace(offset, offset + grants[b].size);
        }
        Bytes end = 0;
        for (const auto& [low, high] : blocks) ASSERT_LE(std::exchange(end, high), low) << kind.name;
        ASSERT_LE(allocator->peak(), limit) << kind.name;
      }
    }
  }
}

TEST(Allocators, EachHasItsOwnHabits) {
  const Problem problem = problem_of({{0, 1, 9}, {0, 2, 3}, {1, 2, 9}, {2, 3, 20}});
  EXPECT_EQ(played(problem, "best-fit"), (Plan{0, 9, 0, 0}));
  EXPECT_EQ(played(problem, "segregated"), (Plan{0, 9, 12, 0}));  // a hole of 9 is listed under 8
  EXPECT_EQ(played(problem, "buddy"), (Plan{0, 16, 0, 0}));
  EXPECT_EQ(played(problem, "buddy", 100), (Plan{0, 16, 0, 0}));
  EXPECT_EQ(played(problem, "slab"), (Plan{0, 4090, 0, 0}));
  EXPECT_EQ(played(problem, "fixed-pools"), (Plan{0, 16, 0, 20}));
  EXPECT_EQ(played(problem, "bump"), (Plan{0, 9, 12, 0}));
  EXPECT_DOUBLE_EQ(Trace(problem).replay(kind_named("buddy"), std::nullopt).at_peak.internal(), 12.0 / 32);
  EXPECT_EQ(Trace(problem, 16).replay(kind_named("first-fit"), std::nullopt).peak, 32);
}

TEST(Allocators, CompactionTradesCopiesForFailures) {
  const Problem problem = problem_of({{0, 3, 2}, {0, 1, 4}, {0, 3, 3}, {1, 3, 5}});
  const Trace trace(problem);
  const Replay first = trace.replay(kind_named("first-fit"), 10);
  EXPECT_EQ(first.failures, 1);
  EXPECT_EQ(first.requests, 4);
  EXPECT_DOUBLE_EQ(trace.replay(kind_named("first-fit"), 15).at_peak.external(), 1.0 / 5);
  for (const std::optional<Bytes> capacity : {std::optional<Bytes>(10), std::optional<Bytes>()}) {
    const Replay compacted = trace.replay(kind_named("compacting"), capacity);
    EXPECT_EQ(compacted.failures, 0);
    EXPECT_EQ(compacted.moved, 3);
    EXPECT_EQ(compacted.at_peak, (Usage{1, 10, 0, 0, 0, 10}));
  }
  EXPECT_EQ(trace.replay(kind_named("compacting"), 14).moved, 0);
}

TEST(Projection, SplitsAtGapsAndJoinsAliases) {
  Problem problem = problem_of({{0, 2, 16, 4}, {1, 5, 8, 6}, {0, 9, 3}});
  problem.aliases = {{1, 0, 8}};
  problem.gaps = {{2, 2, 4}, {2, 5, 6, 0, 1}};
  problem.pools.resize(2);
  problem.allowed_pools = {{1}, {1}, {0, 1}};
  const std::vector<Problem> pools = project(problem);
  EXPECT_EQ(pools[0].lower, (std::vector<Time>{0, 4}));
  EXPECT_EQ(pools[0].upper, (std::vector<Time>{2, 9}));
  EXPECT_EQ(pools[0].name_of(1), "2@4");
  EXPECT_EQ(pools[1].upper, (std::vector<Time>{5}));
  EXPECT_EQ(pools[1].size, (Plan{16}));
  EXPECT_EQ(pools[1].alignment, (Plan{12}));
}

TEST(Baselines, MlirCase) {
  const Problem problem =
      problem_of({{0, 9, 128, 128}, {1, 3, 56}, {2, 9, 128, 128}, {4, 9, 64, 128}, {5, 9, 64, 256}});
  EXPECT_EQ(planned(problem, "mlir-best-fit"), (Plan{0, 128, 256, 128, 512}));
  EXPECT_EQ(planned(problem, "trivial"), (Plan{0, 128, 256, 384, 512}));
}

// run_baseline() throws if a plan is invalid.
TEST(Baselines, PlanWhatTheyHandleAndRefuseTheRest) {
  for (Features constraints = 0; constraints < kMayShare; ++constraints) {
    if ((constraints & ~kGeneratedFeatures) != 0) continue;
    const Problem problem =
        generate({static_cast<Shape>(mix(0, constraints) % 4), 60, constraints, constraints}).problem;
    for (const Baseline& baseline : baselines()) {
      if ((features_of(problem) & ~baseline.handles) == 0) {
        EXPECT_TRUE(run_baseline(baseline, problem, {.work = kMillisecond})) << baseline.name;
      } else {
        EXPECT_THROW(std::ignore = run_baseline(baseline, problem), Unsupported) << baseline.name;
      }
    }
  }
}

TEST(Baselines, SearchesImproveOnTheirFirstPlans) {
  for (const Baseline& baseline : baselines()) {
    if (!baseline.searches) continue;
    Bytes gain = 0;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const Problem problem = generate({Shape::kPlanted, 100, seed}).problem;
      const BaselineOptions options{.seed = seed, .work = 20 * kMillisecond};
      const BaselinePlan plan = run_baseline(baseline, problem, options).value();
      gain += run_baseline(baseline, problem, {.work = 0})->checked.peak - plan.checked.peak;
      EXPECT_EQ(plan.offsets, planned(problem, baseline.name, options)) << baseline.name;
    }
    EXPECT_GT(gain, 0) << baseline.name;
  }
}

}  // namespace
}  // namespace snugfit
