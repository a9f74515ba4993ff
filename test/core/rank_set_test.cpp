#include "core/util/rank_set.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace snugfit {
namespace {

TEST(RankSet, FindsTheNeighboursThatAnOrderedSetDoes) {
  std::mt19937_64 random(2);
  for (const std::size_t universe : {1, 64, 65, 4096, 4097, 300'000}) {
    RankSet ranks(universe);
    std::set<std::size_t> expected;
    for (int step = 0; step < 5000; ++step) {
      const std::size_t rank = random() % universe;
      const auto from = expected.lower_bound(rank);
      const auto after = expected.upper_bound(rank);
      ASSERT_EQ(ranks.contains(rank), from != after);
      ASSERT_EQ(ranks.below(rank), from == expected.begin() ? RankSet::kNone : *std::prev(from));
      ASSERT_EQ(ranks.above(rank), after == expected.end() ? RankSet::kNone : *after);
      if (from != expected.end() && random() % 3 != 0) {
        ranks.erase(*from);
        expected.erase(from);
      } else {
        ranks.insert(rank);
        expected.insert(rank);
      }
    }
  }
}

}  // namespace
}  // namespace snugfit
