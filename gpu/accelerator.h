// Decides where each round of ejection chains runs. Both devices give the same bits, so the choice changes only the
// time taken.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "core/device.h"
#include "cpu/threads/scheduler.h"
#include "gpu/open_gpu.h"

namespace snugfit {

// Throws DeviceUnavailable unless there is a GPU to use. Returns early, having proved nothing, once `interrupt` is due.
void require_gpu(const Interrupt& interrupt = {});

// What the chains of one instance work on, and its copy on a GPU.
struct Workpiece {
  explicit Workpiece(const Instance& instance) : table(instance) {}

  const PieceTable table;
  PartialOffsets plan;
  std::unique_ptr<DeviceRunner> device;
  bool device_has_plan = false;  // whoever changes `plan` clears this
};

class Accelerator {
 public:
  using Clock = Interrupt::Clock;

  // Tests put a stand-in here.
  struct Driver {
    std::function<std::shared_future<void>()> start;
    std::function<std::unique_ptr<DeviceRunner>(const PieceTable&)> open;
    Clock::duration start_cost;
  };
  [[nodiscard]] static Driver cuda();

  Accelerator(Device device, Scheduler& scheduler, Driver driver = cuda());

  // As run_on_cpu(). Under Device::kAuto a GPU that fails, or that returns an invalid plan, is dropped, and the CPU
  // runs the round. Under Device::kGpu that throws DeviceUnavailable.
  [[nodiscard]] std::vector<WindowResult> run(Workpiece& work, std::span<const Window> windows,
                                              const RoundSettings& round);

  // A GPU is at work under a time limit, so rounds may be made to fill it. The plan then depends on the clock.
  [[nodiscard]] bool wants_filling();
  [[nodiscard]] bool went_by_the_clock() const { return went_by_the_clock_; }

 private:
  [[nodiscard]] bool worth_starting() const;
  [[nodiscard]] bool gpu_ready();
  [[nodiscard]] std::vector<WindowResult> run_on_gpu(Workpiece& work, std::span<const Window> windows,
                                                     const RoundSettings& round);
  void drop_gpu(const std::exception& cause);

  Scheduler& scheduler_;
  const Driver driver_;
  const bool forced_;  // the GPU runs every round, however small; unlike `device_`, it is read with no lock
  const Clock::time_point born_;
  std::atomic<bool> went_by_the_clock_ = false;

  std::mutex mutex_;  // for the rest, since parts are solved at once
  Device device_;
  Clock::duration time_on_large_rounds_{};
  std::shared_future<void> started_;
};

}  // namespace snugfit
