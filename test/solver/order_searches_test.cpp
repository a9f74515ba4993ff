// The searches for a low load, against a plain dynamic programme. Run with --gtest_random_seed=N for other graphs.
#include <gtest/gtest.h>

#include <map>

#include "core/graph/dependencies.h"
#include "solver/order/annealing.h"
#include "solver/order/cut_bound.h"
#include "solver/order/list_schedules.h"
#include "solver/order/load_model.h"
#include "solver/order/order_search.h"
#include "solver/order/sequence.h"
#include "solver/order/steering.h"
#include "test/support/random_graph.h"

namespace snugfit::order {
namespace {

constexpr Ticks kPlenty = 1'000 * kMillisecond;

Bytes peak_of(const LoadGraph& graph, const Order& order) { return std::ranges::max(profile_of(graph, order).load); }

bool can_run(const LoadGraph& graph, const Order& order) {
  if (!std::ranges::is_permutation(order, numbered_order(graph.size()))) return false;
  const std::vector<Index> positions = positions_in(order);
  return std::ranges::all_of(order, [&](Index step) {
    return std::ranges::all_of(graph.successors[step], [&](Index next) { return positions[step] < positions[next]; });
  });
}

struct Least {
  Bytes peak = 0;
  std::vector<Bytes> load;  // by step
};

// Over every set of finished steps, with no rule to skip any.
Least least_of(const LoadGraph& graph) {
  Least least{0, std::vector(graph.size(), kSky)};
  std::map<unsigned, std::pair<Bytes, Bytes>> sets{{0, {graph.start, 0}}};  // the live bytes, and the least peak
  for (const auto& [set, state] : sets) {
    const auto [live, peak] = state;
    least.peak = peak;
    for (Index step = 0; step < graph.size(); ++step) {
      const unsigned next = set | 1U << step;
      const auto is_done = [next](Index other) { return (next >> other & 1) != 0; };
      if (next == set || !std::ranges::all_of(graph.predecessors[step], is_done)) continue;
      Freed freed;
      for (const auto [hold, release] : graph.reads[step]) {
        if (std::ranges::all_of(graph.readers[hold], is_done, &Read::index))
          freed.add(release, graph.holds[hold].bytes);
      }
      const Bytes load = live + graph.steps[step].rise(freed);
      least.load[step] = std::min(least.load[step], load);
      Bytes& known = sets.try_emplace(next, live + graph.steps[step].change(freed), kSky).first->second.second;
      known = std::min(known, std::max(peak, load));
    }
  }
  return least;
}

class OrderSearches : public testing::Test {
 protected:
  LoadGraph draw(std::size_t operators) {
    Problem problem;
    problem.size.resize(operators + random.below(4));
    const Bytes largest = random.below(2) == 0 ? 3 : 40;
    for (Bytes& size : problem.size) size = random.below(largest + 1);
    test::give_graph(problem, operators, {.in_place = random.below(2) == 0, .most_reads = 1 + random.below(3)}, random);
    return load_model(problem, listed_order(problem.graph), problem.size, Counting::kAtLeast).graph;
  }

  Random random{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

TEST_F(OrderSearches, FusionKeepsTheLeastPeakAndRaisesNone) {
  Index fused_away = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const LoadGraph graph = draw(2 + random.below(10));
    const Fusion fusion(graph, kPlenty, {});
    fused_away += graph.size() - fusion.graph().size();
    ASSERT_EQ(least_of(fusion.graph()).peak, least_of(graph).peak) << trial;
    for (const auto rule : {least_memory_first, depth_first, breadth_first}) {
      const Order order = rule(graph);
      const Order fused = fusion.fused(order);
      ASSERT_TRUE(can_run(graph, order) && can_run(graph, fusion.unfused(fused)));
      ASSERT_LE(peak_of(fusion.graph(), fused), peak_of(graph, order)) << trial;
      ASSERT_EQ(peak_of(fusion.graph(), fused), peak_of(graph, fusion.unfused(fused))) << trial;
    }
  }
  EXPECT_GT(fused_away, 1500);
}

TEST_F(OrderSearches, SetSearchDecidesEachLimit) {
  for (int trial = 0; trial < 1500; ++trial) {
    const LoadGraph whole = draw(2 + random.below(11));
    const LoadGraph graph = trial % 2 == 0 ? whole : Fusion(whole, kPlenty, {}).graph();
    const Bytes least = least_of(graph).peak;
    DeadSets dead(trial % 4 < 2 ? Way::kForward : Way::kBackward);
    dead.set_limit(least);
    const SetOutcome fit = search_sets(graph, numbered_order(graph.size()), dead, kPlenty, {});
    ASSERT_TRUE(can_run(graph, fit.order)) << trial;
    ASSERT_EQ(peak_of(graph, fit.order), least);
    dead.set_limit(least - 1);
    ASSERT_TRUE(search_sets(graph, numbered_order(graph.size()), dead, kPlenty, {}).refuted);
  }
}

TEST_F(OrderSearches, CutIsTheLeastLoadOfItsStep) {
  for (int trial = 0; trial < 1000; ++trial) {
    const LoadGraph whole = draw(2 + random.below(9));
    const LoadGraph graph = trial % 2 == 0 ? whole : Fusion(whole, kPlenty, {}).graph();
    const Least least = least_of(graph);
    for (Index step = 0; step < graph.size(); ++step) {
      const Cut cut = cut_through(graph, step, kPlenty, {});
      ASSERT_TRUE(can_run(graph, cut.order));
      ASSERT_LE(cut.load, least.load[step]) << trial;
      if (graph.steps[step].overlap > 0) continue;
      ASSERT_EQ(cut.load, least.load[step]) << trial;
      ASSERT_EQ(cut.load, profile_of(graph, cut.order).load[positions_in(cut.order)[step]]);
    }
  }
}

TEST_F(OrderSearches, MovesAndWindowsKeepTheLoadsRight) {
  for (int trial = 0; trial < 100; ++trial) {
    const LoadGraph graph = draw(2 + random.below(40));
    Sequence sequence(graph, numbered_order(graph.size()));
    for (int moves = 0; moves < 100; ++moves) {
      const Move move = sequence.draw_move(random.below(graph.size()), random);
      sequence.propose(move);
      std::invoke(random.below(3) == 0 ? &Sequence::reject : &Sequence::accept, sequence);
      const Order& order = sequence.order();
      const Profile profile = profile_of(graph, order);
      ASSERT_TRUE(can_run(graph, order));
      ASSERT_EQ(sequence.loads(), profile.load);
      const Range range = move.range();
      const LoadGraph window = window_of(graph, order, positions_in(order), range, profile.before[range.begin]);
      ASSERT_TRUE(std::ranges::equal(profile_of(window, numbered_order(range.size())).load, range.of(profile.load)));
    }
  }
}

TEST_F(OrderSearches, AnnealingAloneFindsTheLeastPeakOfSmallGraphs) {
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const LoadGraph graph = draw(12);
    const Bytes least = least_of(graph).peak;
    found += peak_of(graph, anneal(graph, breadth_first(graph), least, trial, kMillisecond, {}).order) == least ? 1 : 0;
  }
  EXPECT_GE(found, 190);
}

TEST_F(OrderSearches, TogetherTheyProveTheLeastPeak) {
  const Options options;
  for (int trial = 0; trial < 500; ++trial) {
    const LoadGraph graph = draw(2 + random.below(13));
    Budget budget(options, 0, Budget::Clock::now());
    OrderSearch search(graph, budget);
    search.run(0, kPlenty, budget);
    const Bytes least = least_of(graph).peak;
    ASSERT_TRUE(can_run(graph, search.order()));
    ASSERT_EQ(peak_of(graph, search.order()), least) << trial;
    ASSERT_EQ(search.bound(), least) << trial;
  }
}

TEST_F(OrderSearches, SteeringKeepsUnderItsCeilings) {
  for (int trial = 0; trial < 100; ++trial) {
    const LoadGraph graph = draw(30);
    const Order start = least_memory_first(graph);
    const Bytes peak = peak_of(graph, start);
    const std::array low{Aim{&graph, peak, peak, peak / 2}};
    const std::array within{Aim{&graph, peak}};
    for (const Walk& walk :
         {flatten(low, start, trial, kMillisecond / 10, {}), towards_numbered(within, start, kPlenty, {})}) {
      ASSERT_TRUE(can_run(graph, walk.order));
      ASSERT_LE(peak_of(graph, walk.order), peak);
    }
    const std::array loose{Aim{&graph, kSky}};
    ASSERT_EQ(towards_numbered(loose, start, kPlenty, {}).order, numbered_order(graph.size()));
  }
}

}  // namespace
}  // namespace snugfit::order
