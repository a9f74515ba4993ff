// The choice of where rounds of chains run. The Gpu tests are skipped where there is none.
#include <gtest/gtest.h>

#include "api/solve.h"
#include "core/tuning.h"
#include "test/support/chain_sample.h"
#include "test/support/planted.h"
#include "tools/generate/generate.h"

namespace snugfit::test {
namespace {

using std::chrono::hours;
using std::chrono::seconds;

enum class Fault { kThrows, kOverlaps, kLosesTrack };

// Stands in for a GPU, and fails after some rounds.
class FailingDevice : public DeviceRunner {
 public:
  FailingDevice(const PieceTable& table, int& rounds_left, Fault fault)
      : table_(table), rounds_left_(rounds_left), fault_(fault) {}

  void upload(const PieceStates& states) override { plan_ = {states, waiting_in(states)}; }

  Outcome run(std::span<const Window> windows, const RoundSettings& round) override {
    Scheduler scheduler(1, {});
    Outcome outcome{run_on_cpu(table_, plan_, windows, round, scheduler), plan_.states, plan_.waiting};
    if (--rounds_left_ >= 0) return outcome;
    if (fault_ == Fault::kThrows) throw std::runtime_error("the device fell off the bus");
    if (fault_ == Fault::kLosesTrack) outcome.waiting.push_back(table_.size());
    for (PieceState& state : outcome.states) {
      if (fault_ == Fault::kOverlaps && state.offset != kWaiting) state.offset = 0;
    }
    return outcome;
  }

 private:
  const PieceTable& table_;
  int& rounds_left_;
  Fault fault_;
  PartialOffsets plan_;
};

// Runs each round through the accelerator, and holds it against the CPU alone.
struct Rig {
  Rig(Device device, std::optional<seconds> time_limit, seconds start_cost, Fault fault = Fault::kThrows)
      : scheduler(1,
                  Interrupt(time_limit ? std::optional(Interrupt::Clock::now() + *time_limit) : std::nullopt, nullptr)),
        accelerator(device, scheduler,
                    {[this] {
                       ++starts;
                       std::promise<void> started;
                       started.set_value();
                       return started.get_future().share();
                     },
                     [this, fault](const PieceTable& table) {
                       return std::make_unique<FailingDevice>(table, rounds_left, fault);
                     },
                     start_cost}) {}

  void run_round() {
    sample.round.seed = ++reference.round.seed;
    ASSERT_EQ(accelerator.run(sample.work, sample.windows, sample.round), reference.run_on_threads());
    ASSERT_EQ(sample.work.plan.states, reference.work.plan.states);
    ASSERT_EQ(sample.work.plan.waiting, reference.work.plan.waiting);
  }

  Problem problem = Planted(100, 1).problem;
  ChainSample sample{problem, 1000, 10 * kMicrosecond, tuning::kChainSlotsToFillGpu / 2};
  ChainSample reference{problem, 1000, 10 * kMicrosecond, tuning::kChainSlotsToFillGpu / 2};
  int starts = 0;
  int rounds_left = 2;
  Scheduler scheduler;
  Accelerator accelerator;
};

TEST(Accelerator, LeavesTheGpuAloneInAShortJobOrWhenToldTo) {
  for (const auto& [device, limit, start_cost] : {std::tuple(Device::kAuto, std::optional<seconds>(), hours(1)),
                                                  {Device::kAuto, hours(2), hours(1)},
                                                  {Device::kCpu, hours(2), hours(0)}}) {
    Rig rig(device, limit, start_cost);
    rig.run_round();
    EXPECT_FALSE(rig.accelerator.wants_filling());
    EXPECT_EQ(rig.starts, 0);
    EXPECT_FALSE(rig.accelerator.went_by_the_clock());
  }
}

TEST(Accelerator, CarriesOnWithTheCpuAfterAnyFault) {
  for (const Fault fault : {Fault::kThrows, Fault::kOverlaps, Fault::kLosesTrack}) {
    Rig rig(Device::kAuto, hours(1), seconds(0), fault);
    EXPECT_TRUE(rig.accelerator.wants_filling());
    EXPECT_TRUE(rig.accelerator.went_by_the_clock());
    for (int round = 0; round < 4; ++round) rig.run_round();
    EXPECT_EQ(rig.rounds_left, -1);
    EXPECT_EQ(rig.starts, 1);
    EXPECT_FALSE(rig.accelerator.wants_filling());
  }
}

TEST(Accelerator, KeepsTheScheduleUnderAWorkLimitAndReportsTheFailureOfAGpuThatWasAskedFor) {
  Rig rig(Device::kGpu, std::nullopt, hours(1));
  rig.run_round();
  EXPECT_FALSE(rig.accelerator.wants_filling());
  rig.run_round();
  EXPECT_THROW(rig.run_round(), DeviceUnavailable);
}

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      require_gpu();
    } catch (const DeviceUnavailable& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static void expect_bits_of_the_cpu(const Problem& problem, Index pieces_per_window, Ticks budget, int replicas) {
    ChainSample sample(problem, pieces_per_window, budget, replicas);
    ChainSample reference(problem, pieces_per_window, budget, replicas);
    Scheduler scheduler(0, {});
    Accelerator gpu(Device::kGpu, scheduler);
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(gpu.run(sample.work, sample.windows, sample.round), reference.run_on_threads());
      EXPECT_EQ(sample.work.plan.states, reference.work.plan.states);
    }
  }
};

// Small enough to run under compute-sanitizer.
TEST_F(Gpu, GivesTheBitsOfTheCpuOnAFewSmallWindows) {
  expect_bits_of_the_cpu(Planted(300, 1).align().pin().open_gaps().problem, 150, 100 * kMicrosecond, 3);
}

TEST_F(Gpu, GivesTheBitsOfTheCpu) {
  expect_bits_of_the_cpu(Planted(20'000, 2).align().pin().open_gaps().problem, 700, 2 * kMillisecond, 7);
  expect_bits_of_the_cpu(generate({.shape = Shape::kPlanted, .buffers = 50'000}).problem, 50'000, 2 * kMillisecond, 64);
}

TEST_F(Gpu, SolvesToThePlanOfTheCpuUnderAWorkLimit) {
  const Problem problem = generate({.shape = Shape::kPlanted, .buffers = 20'000}).problem;
  Options options;
  options.work_limit = 1'000'000;
  options.device = Device::kCpu;
  const Result expected = solve(problem, options);
  options.device = Device::kGpu;
  EXPECT_EQ(solve(problem, options).offsets, expected.offsets);
}

TEST_F(Gpu, ImprovesAPlanUnderATimeLimit) {
  const Problem problem = generate({.shape = Shape::kPlanted, .buffers = 50'000}).problem;
  Options options;
  options.device = Device::kGpu;
  options.rules = {.constructors = false, .crux = false, .skeleton = false, .windows = false, .ladder = false};
  options.work_limit = 0;
  const Bytes first_peak = solve(problem, options).peak;
  options.work_limit.reset();
  options.time_limit = seconds(5);
  EXPECT_LT(solve(problem, options).peak, first_peak);
}

}  // namespace
}  // namespace snugfit::test
