// Decides where batches are evaluated. Both places give the same bits, so the choice changes only the time taken.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "core/device.h"
#include "cpu/threads/scheduler.h"
#include "gpu/open_gpu.h"
#include "gpu/window_batch.h"

namespace snugfit {

// Throws DeviceUnavailable unless there is a GPU to use.
void require_gpu();

class Accelerator : public BatchEvaluator {
 public:
  using Clock = Interrupt::Clock;
  using Opener = std::function<std::unique_ptr<BatchEvaluator>()>;

  // `start_cost` is about how long `open` takes.
  Accelerator(Device device, Scheduler& scheduler, Opener open = open_gpu,
              Clock::duration start_cost = std::chrono::seconds(2));

  // Under Device::kAuto a GPU that fails is dropped, and the CPU carries on. Under Device::kGpu that throws
  // DeviceUnavailable.
  [[nodiscard]] std::vector<SlotResult> evaluate(std::span<const BatchWindow> windows, int slots_a_window) override;

  // A GPU is at work and the job goes by the clock, so batches may be as large as the GPU can take.
  [[nodiscard]] bool wants_large_batches();

 private:
  [[nodiscard]] bool worth_starting() const;
  bool gpu_ready();
  void drop_gpu(const std::exception& cause);

  Device device_;
  Scheduler& scheduler_;
  Opener open_;
  Clock::duration start_cost_;
  Clock::time_point born_;

  std::mutex mutex_;  // parts are solved at once, and share the GPU
  Clock::duration cpu_time_{};
  std::future<std::unique_ptr<BatchEvaluator>> starting_;
  std::unique_ptr<BatchEvaluator> gpu_;
};

}  // namespace snugfit
