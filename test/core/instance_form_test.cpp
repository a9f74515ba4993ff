// The check behind the assertions on an instance's form.
#include "core/lowering/instance_form.h"

#include <gtest/gtest.h>

namespace snugfit {
namespace {

template <class Change>
Flaw flaw_after(Change change) {
  Instance instance;
  instance.sections = 3;
  instance.blocks = {{0, 2, 4}, {0, 1, 5}, {2, 3, 5}};
  instance.sibling = {0, 2, 1};
  instance.alignment = {1, 4, 4};
  instance.obstacles = {{1, 3, 8, 10}, {0, 2, 10, 12}};
  change(instance);
  return flaw_of(instance);
}

TEST(InstanceForm, NamesEachFlaw) {
  EXPECT_EQ(flaw_after([](Instance&) {}), Flaw::kNoFlaw);
  EXPECT_EQ(flaw_after([](Instance& i) { i.head = {0}; }), Flaw::kColumn);
  EXPECT_EQ(flaw_after([](Instance& i) { i.sections = 2; }), Flaw::kBlock);
  EXPECT_EQ(flaw_after([](Instance& i) { i.hollow = {4, 0, 0}; }), Flaw::kBlock);
  EXPECT_EQ(flaw_after([](Instance& i) { i.phase = {1, 0, 0}; }), Flaw::kBlock);
  EXPECT_EQ(flaw_after([](Instance& i) { i.blocks[1].last = 3; }), Flaw::kOrder);
  EXPECT_EQ(flaw_after([](Instance& i) { i.sibling[2] = 2; }), Flaw::kItem);
  EXPECT_EQ(flaw_after([](Instance& i) { i.alignment[2] = 2; }), Flaw::kItem);
  EXPECT_EQ(flaw_after([](Instance& i) { i.obstacles[0].high = 11; }), Flaw::kObstacle);
  EXPECT_EQ(flaw_after([](Instance& i) { i.obstacles[0].last = 4; }), Flaw::kObstacle);
}

}  // namespace
}  // namespace snugfit
