// What the exact search remembers, on problems large enough for it to meet a part twice.
#include <gtest/gtest.h>

#include "api/solve.h"
#include "core/lowering/lowering.h"
#include "solver/peak/ladder.h"
#include "test/support/breeder.h"

namespace snugfit::test {
namespace {

// Buffers are added until the load is nearly level, which makes the optimum hard to reach.
Problem level_problem(std::uint64_t seed) {
  Random random(seed);
  Problem problem;
  std::vector<Bytes> room(8, 60);
  for (int tries = 0; tries < 200; ++tries) {
    const Time lower = random.below(std::ssize(room));
    const std::span<Bytes> over =
        std::span(room).subspan(lower, 1 + random.below(std::min<Time>(4, std::ssize(room) - lower)));
    const Bytes size = std::min(std::ranges::min(over), 5 + random.below(Bytes{15}));
    if (size == 0) continue;
    for (Bytes& left : over) left -= size;
    problem.lower.push_back(lower);
    problem.upper.push_back(lower + std::ssize(over));
    problem.size.push_back(size);
    problem.alignment.push_back(Bytes{1} << random.below(1 + 2 * (seed % 2)));
  }
  return problem;
}

// Searches at one capacity until there is a verdict or the budget is spent, and returns the effort.
Ticks search_at(Ladder& ladder, Height capacity, Incumbent& incumbent, Ticks budget) {
  Scheduler scheduler(1, {});
  SearchStats stats;
  incumbent = {.offsets = {}, .peak = capacity + 1, .lower_bound = capacity};
  Ticks spent = 0;
  while (incumbent.peak > incumbent.lower_bound && spent < budget) {
    spent += ladder.improve(incumbent, {capacity, true, 2, 100 * kMicrosecond, scheduler, stats}) + 1;
  }
  return spent;
}

TEST(Nogoods, NeverRuleOutACapacityThatHasAPlan) {
  int found = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Problem problem = level_problem(seed);
    Options options;
    options.rules.memory = false;
    options.work_limit = 3'000;
    const Lowered lowered = lower(problem);
    const Height peak = solve(problem, options).peak / lowered.unit;
    DfsContext context(lowered.instance);
    Ladder ladder(context, {}, seed);
    Incumbent incumbent;
    search_at(ladder, peak - 1, incumbent, kMillisecond);
    search_at(ladder, peak, incumbent, 3 * kMillisecond);
    ASSERT_EQ(incumbent.lower_bound, peak) << describe(problem);
    found += static_cast<int>(incumbent.peak <= peak);
  }
  EXPECT_GT(found, 150);
}

// Every order of the stack leaves the same padding, which no bound foresees, so each must be tried or remembered.
TEST(Nogoods, SpareTheSearchTheOrdersOfAStack) {
  Instance stack;
  stack.sections = 1;
  for (Height size = 37; size > 0; size -= 4) {
    stack.blocks.push_back({0, 1, size});
    stack.alignment.push_back(size == 1 ? 1 : 4);
  }
  const Height optimum = 220 - 4 - 3;  // the smallest block lies in padding, and the highest needs none
  DfsContext with_memory(stack);
  DfsContext without_memory(stack);
  Incumbent incumbent;
  Ladder remembering(with_memory, {}, 0);
  const Ticks work = search_at(remembering, optimum - 1, incumbent, 1000 * kMillisecond);
  EXPECT_EQ(incumbent.lower_bound, optimum);
  Ladder forgetting(without_memory, {.memory = false}, 0);
  search_at(forgetting, optimum - 1, incumbent, 5 * work);
  EXPECT_LT(incumbent.lower_bound, optimum);
}

TEST(Nogoods, TellApartTheSameBlocksOnOtherFloors) {
  const auto after_placing = [](std::vector<Height> alignment, Index first, Index second) {
    Instance stack;
    stack.sections = 1;
    stack.blocks = {{0, 1, 5}, {0, 1, 4}, {0, 1, 3}};
    stack.alignment = std::move(alignment);
    const SearchSpace space(stack);
    PartialPlan plan(space, {});
    EXPECT_TRUE(plan.reset(100) && plan.place(first) && plan.place(second));
    std::string description;
    Nogoods::describe(space, plan, {0, 1}, description);
    return description;
  };
  EXPECT_EQ(after_placing({}, 0, 1), after_placing({}, 1, 0));
  EXPECT_NE(after_placing({}, 0, 1), after_placing({}, 0, 2));
  EXPECT_NE(after_placing({1, 4, 1}, 0, 1), after_placing({1, 4, 1}, 1, 0));
}

}  // namespace
}  // namespace snugfit::test
