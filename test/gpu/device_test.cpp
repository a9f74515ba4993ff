// Batch evaluation, and the choice of where it runs. The Gpu tests are skipped where there is none.
#include <gtest/gtest.h>

#include <array>
#include <barrier>
#include <thread>

#include "api/solve.h"
#include "gpu/accelerator.h"
#include "gpu/slot_evaluation.h"
#include "test/support/sample_batch.h"

namespace snugfit::test {
namespace {

using std::chrono::hours;
using std::chrono::seconds;

bool is_a_plan(const Instance& instance, const Offsets& offsets) {
  std::vector<Obstacle> taken = instance.obstacles;
  for (Index b = 0; b < instance.size(); ++b) {
    const Obstacle own = instance.rectangle_of(b, offsets[b]);
    const auto meets = [&](const Obstacle& other) {
      return own.first < other.last && other.first < own.last && own.low < other.high && other.low < own.high;
    };
    if (offsets[b] < instance.head_of(b) || offsets[b] % instance.alignment_of(b) != 0) return false;
    if (std::ranges::any_of(taken, meets)) return false;
    taken.push_back(own);
  }
  return true;
}

TEST(SlotEvaluation, WinnersReplayToPlansWithinTheCapacity) {
  const SampleBatch batch(100, kMostBatchBlocks);
  const std::vector<SlotResult> results = batch.on_cpu(3);
  int wins = 0;
  for (std::size_t at = 0; at < results.size(); ++at) {
    const Offsets plan = replay(batch.windows[at], results[at].slot);
    ASSERT_EQ(plan.empty(), results[at].peak == kSky);
    if (plan.empty()) continue;
    ++wins;
    EXPECT_TRUE(is_a_plan(batch.instances[at], plan));
    EXPECT_EQ(batch.instances[at].peak_of(plan), results[at].peak);
    EXPECT_LE(results[at].peak, batch.windows[at].capacity);
  }
  EXPECT_GT(wins, 10);
  EXPECT_LT(wins, 90);
}

// A warp made of threads. Only the evaluation's own barriers keep them in step.
struct Threads {
  static constexpr int kLanes = 5;
  struct Shared {
    std::barrier<> barrier{kLanes};
    std::array<std::uint64_t, kLanes> values{};
  };

  [[nodiscard]] int lane() const { return own_lane; }
  void sync() const { shared->barrier.arrive_and_wait(); }
  [[nodiscard]] std::uint64_t min(std::uint64_t value) const {
    shared->values[own_lane] = value;
    sync();
    const std::uint64_t least = std::ranges::min(shared->values);
    sync();
    return least;
  }

  int own_lane;
  Shared* shared;
};

TEST(SlotEvaluation, GivesTheSameOnSeveralLanes) {
  const SampleBatch batch(12, 60);
  const std::vector<SlotResult> expected = batch.on_cpu(1);
  SlotState state;
  Threads::Shared shared;
  std::vector<std::jthread> lanes;
  lanes.reserve(Threads::kLanes);
  for (int lane = 0; lane < Threads::kLanes; ++lane) {
    lanes.emplace_back([&, lane] {
      for (std::size_t at = 0; at < expected.size(); ++at) {
        EXPECT_EQ(SlotEvaluation(Threads{lane, &shared}, batch.windows[at].view(), 0, state).run(), expected[at]);
      }
    });
  }
}

// Stands in for a GPU, and fails after some batches.
class FailingDevice : public CpuEvaluator {
 public:
  FailingDevice(Scheduler& scheduler, int& batches_left) : CpuEvaluator(scheduler), batches_left_(batches_left) {}

  std::vector<SlotResult> evaluate(std::span<const BatchWindow> windows, int slots_a_window) override {
    if (--batches_left_ < 0) throw std::runtime_error("the device fell off the bus");
    return CpuEvaluator::evaluate(windows, slots_a_window);
  }

 private:
  int& batches_left_;
};

struct Rig {
  Rig(Device device, std::optional<seconds> time_limit, seconds start_cost)
      : scheduler(1,
                  Interrupt(time_limit ? std::optional(Interrupt::Clock::now() + *time_limit) : std::nullopt, nullptr)),
        accelerator(
            device, scheduler,
            [this] {
              ++starts;
              return std::make_unique<FailingDevice>(scheduler, batches_left);
            },
            start_cost) {}

  void evaluate() { ASSERT_EQ(accelerator.evaluate(batch.windows, 2), batch.on_cpu(2)); }

  SampleBatch batch{3, 40};
  std::atomic<int> starts = 0;
  int batches_left = 2;
  Scheduler scheduler;
  Accelerator accelerator;
};

TEST(Accelerator, LeavesTheGpuAloneInAShortJobOrWhenToldTo) {
  for (const auto& [device, limit, start_cost] : {std::tuple(Device::kAuto, std::optional<seconds>(), hours(1)),
                                                  {Device::kAuto, hours(2), hours(1)},
                                                  {Device::kCpu, hours(2), hours(0)}}) {
    Rig rig(device, limit, start_cost);
    for (int round = 0; round < 20; ++round) rig.evaluate();
    EXPECT_EQ(rig.starts, 0);
  }
}

TEST(Accelerator, CarriesOnWithTheCpuWhenTheGpuFails) {
  Rig rig(Device::kAuto, hours(1), seconds(0));
  while (!rig.accelerator.wants_large_batches()) std::this_thread::yield();
  for (int round = 0; round < 5; ++round) rig.evaluate();
  EXPECT_EQ(rig.batches_left, -1);
  EXPECT_EQ(rig.starts, 1);
  EXPECT_FALSE(rig.accelerator.wants_large_batches());
}

TEST(Accelerator, KeepsTheScheduleUnderAWorkLimitAndReportsTheFailureOfAGpuThatWasAskedFor) {
  Rig rig(Device::kGpu, std::nullopt, hours(1));
  rig.evaluate();
  EXPECT_FALSE(rig.accelerator.wants_large_batches());
  rig.evaluate();
  EXPECT_THROW(rig.evaluate(), DeviceUnavailable);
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
};

// Small enough to run under compute-sanitizer.
TEST_F(Gpu, GivesTheBitsOfTheCpuOnAFewSmallWindows) {
  const SampleBatch batch(5, 80);
  EXPECT_EQ(open_gpu()->evaluate(batch.windows, 3), batch.on_cpu(3));
}

TEST_F(Gpu, GivesTheBitsOfTheCpu) {
  const std::unique_ptr<BatchEvaluator> gpu = open_gpu();
  for (const auto& [windows, slots] : {std::pair(1, 1), {60, 7}, {3, 2}}) {
    const SampleBatch batch(windows, kMostBatchBlocks);
    EXPECT_EQ(gpu->evaluate(batch.windows, slots), batch.on_cpu(slots));
  }
}

TEST_F(Gpu, SolvesToThePlanOfTheCpuUnderAWorkLimit) {
  const Problem problem = Planted(20'000, 3).align().pin().problem;
  Options options;
  options.work_limit = 2'000'000;
  options.device = Device::kCpu;
  const Result expected = solve(problem, options);
  options.device = Device::kGpu;
  EXPECT_EQ(solve(problem, options).offsets, expected.offsets);
}

TEST_F(Gpu, ImprovesAPlanUnderATimeLimit) {
  const Problem problem = Planted(50'000, 4).problem;
  Options options;
  options.device = Device::kGpu;
  options.work_limit = 0;
  const Bytes first_peak = solve(problem, options).peak;
  options.work_limit.reset();
  options.time_limit = seconds(5);
  EXPECT_LT(solve(problem, options).peak, first_peak);
}

}  // namespace
}  // namespace snugfit::test
