#include "core/util/sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

namespace snugfit {
namespace {

std::vector<std::uint32_t> stable_order(const std::vector<std::uint64_t>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto left, auto right) { return keys[left] < keys[right]; });
  return order;
}

TEST(SortedOrder, MatchesAStableSortWhicheverBitsVary) {
  std::mt19937_64 random(1);
  for (const std::size_t count : {0, 1, 2, 24, 25, 300, 5000}) {
    for (const std::uint64_t mask :
         {0x0ULL, 0x3ULL, 0xFFC00ULL, 0xFFFF'FFFFULL, 0x1'FFFF'FFFFULL, 1ULL << 63, 0xF000'0000'0000'000FULL, ~0ULL}) {
      const std::uint64_t base = random();
      std::vector<std::uint64_t> keys(count);
      for (std::uint64_t& key : keys) key = base + (random() & mask);
      EXPECT_EQ(sorted_order(keys), stable_order(keys)) << count << " keys, mask " << mask;
      std::sort(keys.begin(), keys.end());
      EXPECT_EQ(sorted_order(keys), stable_order(keys)) << count << " sorted keys, mask " << mask;
    }
  }
}

TEST(SortBy, KeepsTheOrderOfEqualKeysAndTakesNegativeOnes) {
  std::vector<int> values{31, -12, 35, 4, -17, 30};
  sort_by(values, [](int value) { return value / 10; });
  EXPECT_EQ(values, (std::vector{-12, -17, 4, 31, 35, 30}));
}

TEST(SignedKey, KeepsTheOrderOfSignedValues) {
  EXPECT_EQ(signed_key(std::numeric_limits<std::int64_t>::min()), 0U);
  EXPECT_EQ(signed_key(-1) + 1, signed_key(0));
  EXPECT_EQ(signed_key(std::numeric_limits<std::int64_t>::max()), std::numeric_limits<std::uint64_t>::max());
}

}  // namespace
}  // namespace snugfit
