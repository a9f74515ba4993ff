// The depth-first search's state: its undo, and its memory.
#include <gtest/gtest.h>

#include "core/lowering/lowering.h"
#include "cpu/dfs/valley_search.h"
#include "test/support/planted.h"

namespace snugfit::test {
namespace {

TEST(PartialPlan, HasExactFloorsAgainAfterAFailedStepIsUndone) {
  Instance instance;
  instance.sections = 2;
  instance.blocks = {{0, 2, 3}, {0, 1, 2}, {1, 2, 4}};
  const SearchSpace space(instance);
  PartialPlan plan(space, {});
  ASSERT_TRUE(plan.reset(7) && plan.place(2));
  ASSERT_FALSE(plan.leave_hole({0, 1}, 3));
  EXPECT_FALSE(plan.floor_is_exact(0));
  plan.undo(1);
  EXPECT_TRUE(plan.floor_is_exact(0));
  EXPECT_EQ(plan.floor(1), 4);
  plan.undo(0);
  EXPECT_EQ(plan.floor(1), 0);
  EXPECT_TRUE(plan.floor_is_exact(1));
}

TEST(ValleySearch, TakesMemoryAsItDescends) {
  const Lowered lowered = lower(Planted(2000, 1).problem);
  const SearchSpace space(lowered.instance);
  const Nogoods none;
  ValleySearch search(space, {}, 0, none);
  EXPECT_LT(search.stack_bytes(), space.bytes_per_search() / 4);
  search.start(4 * Planted::kOptimum);
  ASSERT_EQ(search.run(1000 * kMillisecond, {}), Verdict::kFits);
  EXPECT_GT(search.stack_bytes(), space.bytes_per_search() / 4);
  EXPECT_LT(search.stack_bytes(), space.bytes_per_search() * 2);
}

}  // namespace
}  // namespace snugfit::test
