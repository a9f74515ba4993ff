// The bounds on what a pool must evict, against enumeration, and the plans that they guide.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "api/solve.h"
#include "core/lowering/lowering.h"
#include "core/util/integer_math.h"
#include "solver/pools/eviction.h"
#include "solver/pools/priced_ejection.h"
#include "solver/pools/spill_flow.h"
#include "solver/pools/spill_sweep.h"
#include "solver/pools/trimming.h"
#include "test/support/add_buffer.h"

namespace snugfit::test {
namespace {

constexpr Ticks kAmple = 10'000 * kMillisecond;

Problem random_buffers(Random& random, int count, Time span, Bytes largest) {
  Problem problem;
  for (int b = 0; b < count; ++b) {
    const Time lower = random.below(span);
    add_buffer(problem, lower, lower + 1 + random.below(b % 3 == 0 ? span : 3), 1 + random.below(largest));
  }
  return problem;
}

Problem tiered(Problem problem, const std::vector<std::optional<Bytes>>& capacities) {
  std::vector<PoolIndex> all(capacities.size());
  std::iota(all.begin(), all.end(), 0);
  for (const std::optional<Bytes> capacity : capacities) {
    problem.pools.push_back({.name = std::to_string(problem.pools.size()), .capacity = capacity});
  }
  problem.allowed_pools.assign(problem.buffers(), all);
  problem.objective = {Term::kSpill};
  return problem;
}

// Over all sets of buffers whose eviction makes the load fit.
Cost least_price(const Problem& problem, const std::vector<Cost>& prices, Bytes capacity) {
  Cost least = kSky;
  for (unsigned evicted = 0; evicted < 1U << problem.buffers(); ++evicted) {
    std::vector<Bytes> loads(std::ranges::max(problem.upper));
    Cost price = 0;
    for (std::size_t b = 0; b < problem.buffers(); ++b) {
      if ((evicted >> b & 1) != 0) {
        price += prices[b];
        continue;
      }
      for (Time time = problem.lower[b]; time < problem.upper[b]; ++time) loads[time] += problem.size[b];
    }
    if (std::ranges::max(loads) <= capacity) least = std::min(least, price);
  }
  return least;
}

TEST(SpillBounds, NeverPassTheOptimumAndReachItInFullDetail) {
  Random random(1);
  int above_linear = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Problem problem = random_buffers(random, 9, 6, trial % 4 < 2 ? 4 : 20);
    const Bytes capacity = 3 + random.below(trial % 4 < 2 ? 6 : 30);
    std::vector<Cost> prices = problem.size;
    for (Cost& price : prices) price = trial % 2 == 0 ? price : random.below(50);
    const SpillModel model = spill_model(problem, prices, capacity);
    const Cost optimum = least_price(problem, prices, capacity) - model.oversized_price;

    const SpillEstimate exact = sweep_spills(model, {.least_large = 0, .most_states = 4'096}, kAmple, {});
    ASSERT_EQ(exact.bound, optimum) << trial;
    ASSERT_EQ(round_evictions(model, exact.fates).price, optimum) << trial;
    for (int detail = 0; detail < 8; ++detail) {
      const SweepDetail coarse{random.below(12), random.below(3), 1 + random.below(4)};
      ASSERT_LE(sweep_spills(model, coarse, kAmple, {}).bound, optimum) << trial;
    }
    const Cost linear = flow_spills(model, kAmple, {}).bound;
    const Cost fluid = sweep_spills(model, {}, kAmple, {}).bound;
    ASSERT_LE(linear, optimum) << trial;
    ASSERT_TRUE(model.is_priced_by_size ? linear == fluid : linear >= fluid) << trial;
    above_linear += optimum > linear ? 1 : 0;
  }
  EXPECT_GT(above_linear, 50);
}

TEST(SpillBounds, HoldWhereManyStatesHaveLargeItemsOfOneSizeAndOtherPrices) {
  Random random(2);
  Problem problem = random_buffers(random, 400, 150, 3);
  for (Bytes& size : problem.size) size *= size * size * 100;
  std::vector<Cost> prices = problem.size;
  for (Cost& price : prices) price *= 2 + random.below(4);
  const SpillModel model = spill_model(problem, prices, 20'000);
  const SpillEstimate estimate = sweep_spills(model, {.least_large = 0, .most_states = 16}, kAmple, {});
  EXPECT_GT(estimate.bound, 0);
  EXPECT_LE(estimate.bound, round_evictions(model, estimate.fates).price);
}

// A thin, long buffer lies under two large ones, which stick out by as much.
Problem sliver() {
  Problem problem;
  add_buffer(problem, 0, 2, 1);
  add_buffer(problem, 0, 1, 10);
  add_buffer(problem, 1, 2, 10);
  return problem;
}

TEST(Trimming, EvictsTheThinBufferUnderneath) {
  const Lowered lowered = lower(sliver());
  const Trimmed trimmed = trim(lowered.instance, Offsets{0, 1, 1}, std::vector<Cost>{1, 10, 10}, 10, {});
  EXPECT_EQ(trimmed.offsets, (Offsets{kNone, 0, 0}));
  EXPECT_TRUE(trimmed.price == 1);
}

TEST(PricedEjection, TradesTheThinBufferForTheLargeOnesUnlessItMustStay) {
  const Problem problem = sliver();
  const Lowered lowered = lower(problem);
  const Conflicts conflicts(problem, lowered);
  for (const Cost thin : {Cost{1}, kMustStay}) {
    const std::vector<Cost> prices{thin, 10, 10};
    const SpillModel model = spill_model(problem, prices, 10);
    const Filling filling = eject_by_price({conflicts, model, prices, 10}, {0, 1, 1}, kMillisecond, 0, {});
    EXPECT_TRUE(filling.cost == (thin == kMustStay ? 20 : 1));
  }
}

TEST(Spills, AreProvedAmongManyBuffersAndStop) {
  Random random(3);
  Problem problem;
  for (Time time = 0; time < 600; ++time) add_buffer(problem, time, time + 2, 40 + 10 * random.below(4));
  const Result result = solve(tiered(problem, {100, std::nullopt}));
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_LT(result.work, 20'000);
}

TEST(Spills, GoByTheirCostsAndKeepHintedPools) {
  Problem problem = tiered(sliver(), {10, std::nullopt});
  problem.spill_cost = {50, -1, 7};
  const Result result = solve(problem);
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.objective[0].value, 17);

  Random random(4);
  problem = tiered(random_buffers(random, 700, 300, 1'000), {9'000, std::nullopt});
  for (const Bytes size : problem.size) problem.spill_cost.push_back(size * (1 + random.below(5)));
  Options options;
  options.work_limit = 0;
  const Cost cold = solve(problem, options).objective[0].value;
  options.work_limit = 60'000;
  const Result searched = solve(problem, options);
  ASSERT_LT(searched.objective[0].value, cold);
  problem.hint = searched.offsets;
  problem.hint_pool = searched.pools;
  options.work_limit = 0;
  EXPECT_LE(solve(problem, options).objective[0].value, searched.objective[0].value);
}

TEST(Spills, CountEveryStepDownThreePools) {
  Problem problem;
  for (int b = 0; b < 600; ++b) add_buffer(problem, b / 3, b / 3 + 1, 8);
  const Result result = solve(tiered(problem, {8, 8, std::nullopt}));
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.objective[0].value, 200 * (8 + 16));
}

TEST(Spills, UseWhatMayShare) {
  Problem problem;
  for (Time time = 0; time < 600; ++time) add_buffer(problem, time, time + 2, 8);
  for (std::size_t b = 1; b < 600; ++b) problem.may_share.push_back({b, b - 1});
  add_buffer(problem, 0, 601, 3);
  const Result result = solve(tiered(problem, {10, std::nullopt}));
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.objective[0].value, 3);
}

// The least spill would keep only the short buffers, and pass the second pool all the long ones at once.
TEST(Spills, LeaveTheNextPoolNoMoreThanItHolds) {
  Problem problem;
  for (Time b = 0; b < 100; ++b) add_buffer(problem, b, 900 - b, 10);
  for (Time time = 0; time < 900; ++time) {
    if (time < 40 || time >= 860) add_buffer(problem, time, time + 1, 250);
    add_buffer(problem, time, time + 1, 5);
  }
  Options options;
  options.work_limit = 30'000;
  EXPECT_TRUE(solve(tiered(problem, {260, 760}), options).has_plan());
}

}  // namespace
}  // namespace snugfit::test
