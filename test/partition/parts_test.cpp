// Cutting an instance into independent parts, and taking some of its items out.
#include "partition/parts.h"

#include <gmock/gmock.h>

#include "core/lowering/instance_form.h"
#include "partition/extract.h"

namespace snugfit {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

// Three sections of 40 blocks each, which nothing joins.
Instance three_cliques() {
  Instance instance;
  instance.sections = 3;
  for (Index b = 0; b < 120; ++b) instance.blocks.push_back({b / 40, b / 40 + 1, 200 - b});
  return instance;
}

TEST(Parts, AreCutWhereNoItemCrosses) {
  Instance whole = three_cliques();
  whole.obstacles = {{1, 3, 5, 9}};
  const std::vector<Instance> parts = split_into_parts(whole);
  ASSERT_EQ(parts.size(), 3);
  for (Index at = 0; at < 3; ++at) {
    EXPECT_EQ(flaw_of(parts[at]), Flaw::kNoFlaw);
    ASSERT_EQ(parts[at].size(), 40);
    EXPECT_THAT(parts[at].blocks[0], FieldsAre(0, 1, 200 - 40 * at));
  }
  EXPECT_TRUE(parts[0].obstacles.empty());
  EXPECT_THAT(parts[2].obstacles, ElementsAre(FieldsAre(0, 1, 5, 9)));
}

TEST(Parts, KeepTheBlocksOfAnItemTogether) {
  Instance whole = three_cliques();
  for (Index b = 0; b < whole.size(); ++b) whole.sibling.push_back(b);
  std::swap(whole.sibling[45], whole.sibling[90]);
  const std::vector<Instance> parts = split_into_parts(whole);
  ASSERT_EQ(parts.size(), 2);
  ASSERT_EQ(parts[1].size(), 80);
  EXPECT_EQ(parts[1].sibling_of(5), 50);
}

TEST(Subinstance, MergesTheSectionsThatOnlyOtherBlocksToldApart) {
  Instance whole;
  whole.sections = 3;
  whole.blocks = {{0, 2, 7}, {0, 1, 6}, {1, 3, 5}, {2, 3, 4}};
  whole.alignment = {1, 2, 4, 8};
  const Subinstance some = restrict_to(whole, std::vector<Index>{0, 2}, {});
  EXPECT_EQ(some.instance.sections, 1);
  EXPECT_THAT(some.instance.blocks, ElementsAre(FieldsAre(0, 1, 7), FieldsAre(0, 1, 5)));
  EXPECT_THAT(some.instance.alignment, ElementsAre(1, 4));
  Offsets offsets{10, 11, 12, 13};
  EXPECT_THAT(some.gather(offsets), ElementsAre(10, 12));
  some.scatter({0, 8}, offsets);
  EXPECT_THAT(offsets, ElementsAre(0, 11, 8, 13));
}

}  // namespace
}  // namespace snugfit
