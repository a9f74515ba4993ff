// Each constructor by itself. In a whole solve, the searches would hide one that had stopped working.
#include <gmock/gmock.h>

#include "core/checker.h"
#include "core/lowering/lowering.h"
#include "cpu/greedy/first_fit.h"
#include "cpu/greedy/orders.h"
#include "cpu/greedy/sequential.h"
#include "cpu/greedy/skyline.h"
#include "test/support/planted.h"

namespace snugfit::test {
namespace {

using testing::ElementsAre;
using testing::Optional;

// Each block meets the next one, and no other.
Instance chain() {
  Instance instance;
  instance.sections = 3;
  instance.blocks = {{0, 1, 2}, {0, 2, 3}, {1, 3, 1}, {2, 3, 5}};
  return instance;
}

TEST(Constructors, FirstFitTakesTheLowestFreeOffsetInOrder) {
  EXPECT_THAT(first_fit(chain(), {0, 1, 2, 3}, {}, {}).offsets, ElementsAre(0, 2, 0, 1));
  EXPECT_THAT(first_fit(chain(), {3, 2, 1, 0}, {}, {}).offsets, ElementsAre(3, 0, 5, 0));
}

TEST(Constructors, FirstFitKeepsTheHintsThatAreFree) {
  EXPECT_THAT(first_fit(chain(), {0, 1, 2, 3}, {-1, 1, 2, 9}, {}).offsets, ElementsAre(4, 1, 0, 9));
}

TEST(Constructors, SkylineFillsEachValleyWithItsBestBlock) {
  EXPECT_THAT(skyline(chain(), {0, 1, 3, 2}, {}).offsets, ElementsAre(0, 2, 5, 0));
  EXPECT_THAT(skyline(chain(), {1, 0, 2, 3}, {}).offsets, ElementsAre(3, 0, 5, 0));
}

TEST(Constructors, RankingsPutTheirOwnBlocksFirst) {
  Instance instance = chain();
  instance.hint = {7, -1, 3, 5};
  EXPECT_THAT(rank_blocks(instance, Ranking::kStart), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(rank_blocks(instance, Ranking::kArea), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(rank_blocks(instance, Ranking::kWidth), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(rank_blocks(instance, Ranking::kSize), ElementsAre(3, 1, 0, 2));
  EXPECT_THAT(rank_blocks(instance, Ranking::kLoadThenWidth), ElementsAre(2, 3, 1, 0));
  EXPECT_THAT(rank_blocks(instance, Ranking::kLoadThenSize), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(rank_blocks(instance, Ranking::kHint), ElementsAre(2, 3, 0, 1));
}

TEST(Constructors, PackAConstrainedProblemValidlyAndTightly) {
  const Problem problem = Planted(500, 1).align().pin().open_gaps().problem;
  const Lowered lowered = lower(problem);
  const Order order = rank_blocks(lowered.instance, Ranking::kArea);
  for (const Construction& made : {first_fit(lowered.instance, order, {}, {}), skyline(lowered.instance, order, {}),
                                   sure_skyline(lowered.instance, order, {})}) {
    ASSERT_EQ(std::ssize(made.offsets), lowered.instance.size());
    EXPECT_FALSE(check(problem, lift(problem, lowered, made.offsets), 2 * Planted::kOptimum).fault);
  }
}

TEST(Constructors, BestFitReusesTheSmallestHoleAndEndToEndReusesNone) {
  Problem problem;
  problem.lower = {0, 0, 0, 0, 1};
  problem.upper = {1, 2, 1, 2, 2};
  problem.size = {5, 1, 3, 1, 2};
  EXPECT_THAT(place_best_fit_in_time_order(problem), Optional(ElementsAre(0, 5, 6, 9, 6)));
  EXPECT_THAT(place_end_to_end(problem), Optional(ElementsAre(0, 5, 6, 9, 10)));
}

}  // namespace
}  // namespace snugfit::test
