#include "core/checker.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>

#include "core/check/checker_sort.h"

namespace snugfit {
namespace {

using Offsets = std::vector<Bytes>;

constexpr Time kHorizon = 12;  // random lifetimes lie within this of time 0

std::pair<Bytes, Bytes> bytes_held(const Problem& problem, std::size_t buffer, Time time) {
  if (time < problem.lower[buffer] || time >= problem.upper[buffer]) return {0, 0};
  for (const Gap& gap : problem.gaps) {
    if (gap.buffer == buffer && gap.lower <= time && time < gap.upper) return {gap.low, gap.high};
  }
  return {0, problem.size[buffer]};
}

struct NaiveResult {
  bool overlaps = false;
  Bytes peak = 0;
  Bytes load = 0;
};

// Compares every pair of buffers at every time.
NaiveResult naive_check(const Problem& problem, const Offsets& offsets) {
  NaiveResult result;
  for (Time time = -kHorizon; time < kHorizon; ++time) {
    std::vector<std::pair<Bytes, Bytes>> held;
    Bytes load = 0;
    for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
      const Bytes offset = offsets[buffer];
      const auto [low, high] = bytes_held(problem, buffer, time);
      for (const auto& [begin, end] : held)
        result.overlaps |= std::max(begin, offset + low) < std::min(end, offset + high);
      held.emplace_back(offset + low, offset + high);
      load += high - low;
      result.peak = std::max(result.peak, offset + problem.size[buffer]);
    }
    result.load = std::max(result.load, load);
  }
  return result;
}

// Adds a random buffer at a random offset, which may or may not be free.
void grow(Problem& problem, Offsets& offsets, Bytes span, std::mt19937_64& random) {
  const auto between = [&random](std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(most - least + 1));
  };
  const Time lower = between(-kHorizon, kHorizon);
  const Time upper = between(lower, kHorizon);
  const Bytes size = between(0, 9);
  for (Time time = lower; between(0, 2) == 0; time = problem.gaps.back().upper) {
    const Time start = between(time, upper);
    const Bytes low = between(0, size);
    problem.gaps.push_back({problem.buffers(), start, between(start, upper), low, between(low, size)});
  }
  problem.lower.push_back(lower);
  problem.upper.push_back(upper);
  problem.size.push_back(size);
  offsets.push_back(between(0, span));
}

// Growing a valid plan keeps every trial one buffer away from valid, where a fault is easiest to miss.
TEST(Checker, AgreesWithANaiveCheckOnRandomPlans) {
  std::mt19937_64 random(3);
  int valid = 0;
  int invalid = 0;
  for (int round = 0; round < 40; ++round) {
    Problem problem;
    Offsets offsets;
    for (int step = 0; step < 120; ++step) {
      Problem trial = problem;
      Offsets trial_offsets = offsets;
      grow(trial, trial_offsets, Bytes{10} * (round + 1), random);
      validate(trial);
      const CheckResult result = check(trial, trial_offsets);
      const NaiveResult expected = naive_check(trial, trial_offsets);
      ASSERT_EQ(result.fault.has_value(), expected.overlaps) << "round " << round << ", step " << step;
      ASSERT_EQ(result.peak, expected.peak);
      ASSERT_EQ(result.load, expected.load);
      ++(expected.overlaps ? invalid : valid);
      if (expected.overlaps) continue;
      problem = std::move(trial);
      offsets = std::move(trial_offsets);
    }
  }
  EXPECT_GT(valid, 1000);
  EXPECT_GT(invalid, 1000);
}

class CorruptedPlan : public testing::Test {
 protected:
  CorruptedPlan() {
    for (const char* name : {"gapped", "guest", "aligned", "pinned", "empty"}) problem_.names.push_back(name);
    problem_.lower = {0, 3, 0, 8, 0};
    problem_.upper = {9, 6, 2, 12, 12};
    problem_.size = {8, 2, 3, 4, 0};
    problem_.alignment = {1, 1, 4, 1, 1};
    problem_.pin = {kNoOffset, kNoOffset, kNoOffset, 8, kNoOffset};
    problem_.gaps = {{0, 3, 6, 2, 6}};
  }

  std::string fault_after_moving(std::size_t buffer, Bytes offset, std::optional<Bytes> capacity = std::nullopt) {
    Offsets offsets{0, 0, 8, 8, 1};
    offsets[buffer] = offset;
    return check(problem_, offsets, capacity).fault.value_or("valid");
  }

  Problem problem_;
};

TEST_F(CorruptedPlan, EachKindIsNamed) {
  EXPECT_EQ(fault_after_moving(1, 6, 12), "valid");
  EXPECT_EQ(fault_after_moving(1, 1), "buffers 'gapped' and 'guest' overlap at time 3, in bytes 2 to 3");
  EXPECT_EQ(fault_after_moving(1, 5), "buffers 'gapped' and 'guest' overlap at time 3, in bytes 5 to 6");
  EXPECT_EQ(fault_after_moving(2, 4), "buffers 'gapped' and 'aligned' overlap at time 0, in bytes 4 to 7");
  EXPECT_EQ(fault_after_moving(2, 9), "buffer 'aligned' at offset 9 is not aligned to 4");
  EXPECT_EQ(fault_after_moving(3, 20), "buffer 'pinned' at offset 20 is not at its pinned offset 8");
  EXPECT_EQ(fault_after_moving(1, -2), "buffer 'guest' at offset -2 is at a negative address");
  EXPECT_EQ(fault_after_moving(1, 11, 12), "buffer 'guest' at offset 11 ends at 13, past the capacity 12");
  EXPECT_EQ(fault_after_moving(4, 13, 12), "buffer 'empty' at offset 13 ends at 13, past the capacity 12");
  EXPECT_EQ(fault_after_moving(1, INT64_MAX - 2), "valid");
  EXPECT_EQ(fault_after_moving(1, INT64_MAX - 1),
            "buffer 'guest' at offset 9223372036854775806 ends past the largest 64-bit address");
}

TEST_F(CorruptedPlan, TheWrongNumberOfOffsetsIsAFault) {
  EXPECT_EQ(check(problem_, Offsets{0, 0}).fault, "there are 2 offsets for 5 buffers");
}

// No two buffers are live together but `arm` and `other arm`, so each fault has only one cause.
class CorruptedModelPlan : public testing::Test {
 protected:
  enum Buffer { kBase, kView, kLoner, kFirst, kSecond, kArm, kOtherArm, kFlexible };

  CorruptedModelPlan() {
    for (const char* name : {"base", "view", "loner", "first", "second", "arm", "other arm", "flexible"}) {
      problem_.names.push_back(name);
    }
    problem_.lower = {0, 1, 2, 3, 4, 5, 5, 6};
    problem_.upper = {1, 2, 3, 4, 5, 6, 6, 7};
    problem_.size = {8, 2, 2, 4, 4, 4, 4, 4};
    problem_.pools = {{.name = "fast", .capacity = 24, .reserved = {{16, 18}}},
                      {.name = "slow", .base = 4, .alignment = 16}};
    problem_.allowed_pools.assign(8, {0});
    problem_.allowed_pools[kView] = problem_.allowed_pools[kFlexible] = {0, 1};
    problem_.aliases = {{kView, kBase, 4}};
    problem_.exclusive = {kLoner};
    problem_.separations = {{kFirst, kSecond}};
    problem_.exclusions = {{kArm, kOtherArm}};
  }

  std::string fault_after_moving(Buffer buffer, Bytes offset, PoolIndex pool = 0) {
    Offsets offsets{0, 4, 12, 0, 4, 0, 0, 0};
    std::vector<PoolIndex> pools(offsets.size());
    offsets[buffer] = offset;
    pools[buffer] = pool;
    return check(problem_, offsets, std::nullopt, pools).fault.value_or("valid");
  }

  Problem problem_;
};

TEST_F(CorruptedModelPlan, EachKindIsNamed) {
  EXPECT_EQ(fault_after_moving(kFlexible, 12, 1), "valid");
  EXPECT_EQ(fault_after_moving(kFlexible, 16, 1),
            "buffer 'flexible' at offset 16 in pool 'slow' is not aligned to 16 at address 20");
  EXPECT_EQ(fault_after_moving(kFlexible, 17),
            "buffer 'flexible' at offset 17 in pool 'fast' lies in a reserved range");
  EXPECT_EQ(fault_after_moving(kFlexible, 21),
            "buffer 'flexible' at offset 21 in pool 'fast' ends at 25, past the capacity 24");
  EXPECT_EQ(fault_after_moving(kFlexible, 9),
            "buffers 'loner' and 'flexible' share bytes, but one of them is exclusive");
  EXPECT_EQ(fault_after_moving(kSecond, 3), "buffers 'first' and 'second' share bytes, but are separated");
  EXPECT_EQ(fault_after_moving(kView, 5),
            "buffer 'view' at offset 5 in pool 'fast' is not 4 bytes into 'base', whose alias it is");
  for (const PoolIndex pool : {-1, 1, 2}) {
    EXPECT_EQ(fault_after_moving(kArm, 12, pool), "buffer 'arm' is in a pool that it does not allow");
  }
  problem_.pools[1].alignment = 1;
  EXPECT_EQ(fault_after_moving(kView, 4, 1),
            "buffer 'view' at offset 4 in pool 'slow' is not 4 bytes into 'base', whose alias it is");
  problem_.exclusions = {{kArm, kFirst}};
  EXPECT_EQ(fault_after_moving(kArm, 3), "buffers 'arm' and 'other arm' overlap at time 5, in bytes 3 to 4");
  EXPECT_EQ(check(problem_, Offsets(8), std::nullopt, std::vector<PoolIndex>(7)).fault,
            "there are 7 pools for 8 buffers");
}

TEST(Checker, SortsKeysOfEveryWidthStably) {
  std::mt19937_64 random(1);
  for (const std::size_t count : {0, 1, 32, 33, 64, 3000}) {
    for (int bits = 1; bits <= 64; ++bits) {
      std::vector<std::int64_t> keys(count);
      const auto zeros = static_cast<int>(random() % (65 - bits));
      for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random()) >> (64 - bits) << zeros;
      std::vector<std::uint32_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](std::uint32_t index) { return keys[index]; });
      ASSERT_EQ(checking::indices_by_key(keys), expected) << count << " keys of " << bits << " bits";
    }
  }
}

TEST(Checker, AcceptsTheEmptyProblem) {
  const CheckResult result = check(Problem{}, {}, 0);
  EXPECT_EQ(result.fault, std::nullopt);
  EXPECT_EQ(result.peak, 0);
}

TEST(Checker, HandlesTheWholeRangeOfTimes) {
  Problem problem;
  problem.lower = {INT64_MIN, INT64_MAX - 1};
  problem.upper = {INT64_MAX, INT64_MAX};
  problem.size = {4, 4};
  EXPECT_EQ(check(problem, Offsets{0, 4}).fault, std::nullopt);
  EXPECT_NE(check(problem, Offsets{0, 3}).fault, std::nullopt);
}

TEST(Checker, FindsOneByteOfOverlapAmongManyLiveBuffers) {
  constexpr Bytes kCount = 100'003;
  Problem problem;
  Offsets offsets;
  for (Bytes buffer = 0; buffer < kCount; ++buffer) {
    problem.lower.push_back(buffer);
    problem.upper.push_back(2 * kCount - buffer);
    problem.size.push_back(3);
    offsets.push_back(buffer * 7919 % kCount * 3);
  }
  EXPECT_EQ(check(problem, offsets, 3 * kCount).fault, std::nullopt);
  for (const Bytes shift : {-1, 1}) {
    Offsets corrupted = offsets;
    corrupted[kCount / 2] += shift;
    EXPECT_NE(check(problem, corrupted).fault, std::nullopt);
  }
}

}  // namespace
}  // namespace snugfit
