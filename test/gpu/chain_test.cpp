// One ejection chain: what it keeps valid, what it finds, and that its lanes do not matter.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <barrier>
#include <numeric>
#include <thread>

#include "core/checker.h"
#include "gpu/ejection_chain.h"
#include "gpu/spatial_bound.h"
#include "test/support/chain_sample.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

constexpr Features kEveryConstraint = kAlignments | kPins | kGaps | kAliases | kSeparations;

Problem planted(std::size_t buffers, std::uint64_t seed, Features constraints) {
  return generate({.shape = Shape::kPlanted, .buffers = buffers, .seed = seed, .constraints = constraints}).problem;
}

struct HostSlot {
  explicit HostSlot(const Window& window)
      : nodes(window.nodes()), indices(SlotMemory::indices_for(window)), memory(window, nodes.data(), indices.data()) {}

  std::vector<Node> nodes;
  std::vector<Index> indices;
  SlotMemory memory;
  ChainScratch scratch{};
};

TEST(EjectionChain, PlacesAllThatWaitsUnderEachConstraint) {
  for (const Features constraints : {Features{0}, Features{kAlignments}, Features{kPins}, Features{kGaps},
                                     Features{kAliases}, Features{kSeparations}, kEveryConstraint}) {
    const Problem problem = planted(200, 1, constraints);
    ChainSample sample(problem, 1'000'000, 100 * kMillisecond, 4);
    ASSERT_FALSE(sample.work.plan.waiting.empty());
    for (; sample.round.seed < 10 && !sample.work.plan.waiting.empty(); ++sample.round.seed) sample.run_on_threads();
    ASSERT_TRUE(sample.work.plan.waiting.empty()) << list_features(constraints);
    const Offsets offsets = sample.work.table.offsets_of(sample.work.plan.states);
    const CheckResult checked = check(problem, lift(problem, sample.lowered, offsets));
    EXPECT_FALSE(checked.fault) << *checked.fault;
    EXPECT_LE(checked.peak, sample.round.capacity * sample.lowered.unit);
  }
}

TEST(EjectionChain, KeepsThePartialPlanValidInWindowsOfAnySize) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    ChainSample sample(planted(600, seed, seed % 2 == 0 ? kEveryConstraint & ~kSeparations : 0), 20 << seed / 2,
                       kMillisecond, 2);
    sample.run_on_threads();
    const auto& [states, waiting] = sample.work.plan;
    EXPECT_TRUE(sample.work.table.is_valid(sample.work.table.window(0, sample.work.table.size()), states,
                                           sample.round.capacity));
    EXPECT_EQ(waiting, waiting_in(states));
  }
}

// The margins are kept up link by link. Here they are worked out afresh from every conflict.
TEST(ElasticPlan, LeavesEveryPieceAsLowAsItsOrderAllows) {
  ChainSample sample(planted(500, 3, 0), 1'000'000, 3 * kMillisecond, 1);
  sample.round.capacity = lower_bound_of(sample.lowered.instance);
  sample.work.table.eject_above(sample.round.capacity, sample.work.plan);
  ASSERT_GT(sample.run_on_threads().front().moves, 300);
  const PieceStates& states = sample.work.plan.states;
  for (Index piece = 0; piece < sample.work.table.size(); ++piece) {
    Height lowest = 0;
    for_conflicts(sample.work.table.view(), piece, 0, 1, [&](Index other) {
      if (states[other].offset != kWaiting && states[other].offset < states[piece].offset)
        lowest = std::max(lowest, states[other].offset + sample.work.table.pieces[other].size);
    });
    EXPECT_TRUE(states[piece].offset == kWaiting || states[piece].offset == lowest) << piece;
  }
}

TEST(SpatialBound, RulesOutAWindowOnlyIfItsFixedPiecesLeaveNoPlace) {
  Instance instance;
  instance.sections = 1;
  instance.blocks = {{0, 1, 4}};
  instance.obstacles = {{0, 1, 3, 5}, {0, 1, 8, 9}};
  const PieceTable table(instance);
  const PieceStates states = table.states_of(instance, {kWaiting});
  EXPECT_FALSE(worth_a_chain(OneLane(), table.view(), table.window(0, 3), states.data(), 12));
  EXPECT_TRUE(worth_a_chain(OneLane(), table.view(), table.window(0, 3), states.data(), 13));
}

// A warp made of threads. Only the chain's own barriers keep them in step, so ThreadSanitizer sees any that is missing.
struct ThreadTeam {
  static constexpr int kLanes = 3;
  struct Shared {
    std::barrier<> barrier{kLanes};
    std::array<std::uint64_t, kLanes> values{};
  };

  [[nodiscard]] int lane() const { return own_lane; }
  void sync() const { shared->barrier.arrive_and_wait(); }
  [[nodiscard]] std::array<std::uint64_t, kLanes> exchange(std::uint64_t own) const {
    shared->values[own_lane] = own;
    sync();
    const std::array<std::uint64_t, kLanes> all = shared->values;
    sync();
    return all;
  }
  [[nodiscard]] std::uint64_t min(std::uint64_t own) const { return std::ranges::min(exchange(own)); }
  [[nodiscard]] LaneSum sum(std::uint64_t own) const {
    const std::array<std::uint64_t, kLanes> all = exchange(own);
    return {std::reduce(all.begin(), all.begin() + own_lane), std::reduce(all.begin(), all.end())};
  }
  static void add(std::uint64_t& to, std::uint64_t value) {
    std::atomic_ref(to).fetch_add(value, std::memory_order_relaxed);
  }
  static void raise(Height& to, Height value) {
    const std::atomic_ref place(to);
    for (Height seen = place.load(std::memory_order_relaxed);
         seen < value && !place.compare_exchange_weak(seen, value, std::memory_order_relaxed);) {
    }
  }

  int own_lane;
  Shared* shared;
};

TEST(EjectionChain, GivesTheSameOnSeveralLanes) {
  for (const Features constraints : {Features{0}, kEveryConstraint & ~kSeparations}) {
    ChainSample sample(planted(300, 2, constraints), 200, 200 * kMicrosecond, 1);
    const PieceTableView table = sample.work.table.view();
    const PieceStates before = sample.work.plan.states;
    const std::vector<WindowResult> expected = sample.run_on_threads();
    PieceStates after = before;
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const Window& window = sample.windows[at];
      HostSlot slot(window);
      ThreadTeam::Shared shared;
      const auto run_lane = [&](int lane) {
        const ThreadTeam team{lane, &shared};
        WindowResult result;
        if (worth_a_chain(team, table, window, before.data(), sample.round.capacity)) {
          EjectionChain chain(team, table, window, sample.round, 0, slot.memory, slot.scratch);
          result.count(0, chain.run(before.data(), [] { return false; }));
          store_chain(team, table, window, slot.memory, after.data() + window.begin);
        }
        EXPECT_EQ(result, expected[at]);
      };
      const std::array lanes{std::jthread(run_lane, 0), std::jthread(run_lane, 1), std::jthread(run_lane, 2)};
    }
    EXPECT_NE(after, before);
    EXPECT_EQ(after, sample.work.plan.states);
  }
}

}  // namespace
}  // namespace snugfit::test
