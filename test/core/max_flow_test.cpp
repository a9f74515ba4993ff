#include "core/util/max_flow.h"

#include <gtest/gtest.h>

#include <array>

#include "core/util/integer_math.h"

namespace snugfit {
namespace {

TEST(MaxFlow, EqualsTheLeastOfAllCuts) {
  constexpr int kNodes = 8;
  Random random(0);
  MaxFlow network;
  for (int trial = 0; trial < 500; ++trial) {
    network.reset(kNodes);
    std::vector<std::array<int, 3>> edges(random.below(30));
    for (auto& edge : edges) {
      edge = {random.below(kNodes), random.below(kNodes), random.below(10)};
      network.add_edge(edge[0], edge[1], edge[2]);
    }
    const auto capacity_of = [&](unsigned side) {
      int sum = 0;
      for (const auto [from, to, capacity] : edges) sum += (side >> from & ~(side >> to) & 1) != 0 ? capacity : 0;
      return sum;
    };
    int least = capacity_of(1);
    for (unsigned side = 1; side < 1U << kNodes; side += 4) least = std::min(least, capacity_of(side));
    ASSERT_TRUE(network.solve(0, 1));
    unsigned found = 0;
    for (int node = 0; node < kNodes; ++node) found |= network.on_source_side(node) ? 1U << node : 0;
    ASSERT_EQ(network.flow(), least);
    ASSERT_EQ(found & 3, 1);
    ASSERT_EQ(capacity_of(found), least);
  }
}

TEST(MaxFlow, FollowsALongPathOrStopsAtItsEffort) {
  constexpr int kNodes = 300'000;
  for (const Ticks effort : {Ticks{1'000}, 1'000 * kMillisecond}) {
    MaxFlow network(kNodes);
    for (int node = 1; node < kNodes; ++node) network.add_edge(node - 1, node, node == 9 ? 5 : MaxFlow::kUnbounded);
    EXPECT_EQ(network.solve(0, kNodes - 1, effort), effort > 1'000);
    EXPECT_EQ(network.flow(), effort > 1'000 ? 5 : 0);
  }
}

}  // namespace
}  // namespace snugfit
