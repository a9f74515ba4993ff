// The host's side of batch evaluation: flattening a window, evaluating on oneTBB, and recovering a winner's plan.
#pragma once

#include <optional>

#include "core/effort.h"
#include "cpu/threads/scheduler.h"
#include "gpu/window_batch.h"

namespace snugfit {

// Nothing if the window is too large for a slot, or has an item of several blocks.
[[nodiscard]] std::optional<BatchWindow> flatten(const Instance& window, Height capacity, std::uint64_t seed);

// Runs one slot again, and returns its plan, or nothing if it finds none. No plan is ever taken from a device.
[[nodiscard]] Offsets replay(const BatchWindow& window, int slot);

// What the steps of a slot cost on one core.
[[nodiscard]] Ticks ticks_of(const BatchWindow& window, std::int64_t steps);

class CpuEvaluator : public BatchEvaluator {
 public:
  explicit CpuEvaluator(Scheduler& scheduler) : scheduler_(scheduler) {}

  [[nodiscard]] std::vector<SlotResult> evaluate(std::span<const BatchWindow> windows, int slots_a_window) override;

 private:
  Scheduler& scheduler_;
};

}  // namespace snugfit
