#include "gpu/accelerator.h"

#include <string>

#include "gpu/batch_evaluator.h"

namespace snugfit {
namespace {

[[noreturn]] void refuse(const std::exception& cause) {
  throw DeviceUnavailable(std::string("no GPU can be used: ") + cause.what());
}

}  // namespace

void require_gpu() {
  try {
    static_cast<void>(open_gpu());
  } catch (const std::exception& cause) {
    refuse(cause);
  }
}

Accelerator::Accelerator(Device device, Scheduler& scheduler, Opener open, Clock::duration start_cost)
    : device_(device), scheduler_(scheduler), open_(std::move(open)), start_cost_(start_cost), born_(Clock::now()) {}

// Under a work limit a GPU saves only the time that batches take, so they must already have cost as much as its start.
bool Accelerator::worth_starting() const {
  const std::optional<Clock::time_point> deadline = scheduler_.interrupt().deadline();
  if (!deadline) return cpu_time_ >= start_cost_;
  const Clock::time_point now = Clock::now();
  return now - born_ >= start_cost_ / 2 && *deadline - now >= 3 * start_cost_;
}

void Accelerator::drop_gpu(const std::exception& cause) {
  gpu_.reset();
  if (device_ == Device::kGpu) refuse(cause);
  device_ = Device::kCpu;
}

// Under Device::kAuto, the CPU goes on working while the GPU starts.
bool Accelerator::gpu_ready() {
  if (gpu_ || device_ == Device::kCpu) return gpu_ != nullptr;
  try {
    if (device_ == Device::kGpu) {
      gpu_ = open_();
    } else if (!starting_.valid()) {
      if (worth_starting()) starting_ = std::async(std::launch::async, open_);
    } else if (starting_.wait_for(Clock::duration::zero()) == std::future_status::ready) {
      gpu_ = starting_.get();
    }
  } catch (const std::exception& cause) {
    drop_gpu(cause);
  }
  return gpu_ != nullptr;
}

bool Accelerator::wants_large_batches() {
  const std::scoped_lock lock(mutex_);
  return scheduler_.interrupt().deadline() && gpu_ready();
}

std::vector<SlotResult> Accelerator::evaluate(std::span<const BatchWindow> windows, int slots_a_window) {
  if (const std::scoped_lock lock(mutex_); gpu_ready()) {
    try {
      return gpu_->evaluate(windows, slots_a_window);
    } catch (const std::exception& cause) {
      drop_gpu(cause);
    }
  }
  const Clock::time_point start = Clock::now();
  std::vector<SlotResult> results = CpuEvaluator(scheduler_).evaluate(windows, slots_a_window);
  const std::scoped_lock lock(mutex_);
  cpu_time_ += Clock::now() - start;
  return results;
}

}  // namespace snugfit
