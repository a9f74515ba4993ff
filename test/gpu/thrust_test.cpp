// The device code around the kernel, compiled for Thrust's TBB back end.
#include <gtest/gtest.h>

#include "gpu/slot_evaluation.h"
#include "gpu/thrust_evaluator.h"
#include "test/support/sample_batch.h"

namespace snugfit::test {
namespace {

void launch_on_the_host(const LaunchView& batch) {
  SlotState state;
  for (int slot = 0; slot < batch.slots; ++slot) evaluate_slot(OneLane(), batch, slot, state);
}

TEST(Thrust, GivesTheBitsOfTheCpuAsBatchesGrowAndShrink) {
  ThrustEvaluator evaluator(launch_on_the_host);
  for (const auto& [windows, slots] : {std::pair(3, 1), {60, 7}, {0, 2}, {1, 40}}) {
    const SampleBatch batch(windows, 200);
    EXPECT_EQ(evaluator.evaluate(batch.windows, slots), batch.on_cpu(slots));
  }
}

}  // namespace
}  // namespace snugfit::test
