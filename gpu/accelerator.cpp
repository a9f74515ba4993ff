#include "gpu/accelerator.h"

#include <algorithm>
#include <string>

#include "core/tuning.h"
#include "gpu/cpu_runner.h"

namespace snugfit {
namespace {

[[noreturn]] void refuse(const std::exception& cause) {
  throw DeviceUnavailable(std::string("no GPU can be used: ") + cause.what());
}

// CUDA starts once per process, on a thread that no solve has to wait for.
std::shared_future<void> start_in_background() {
  static const std::shared_future<void> started = std::async(std::launch::async, start_gpu).share();
  return started;
}

bool is_ready(const std::shared_future<void>& started, std::chrono::milliseconds patience = {}) {
  if (started.wait_for(patience) != std::future_status::ready) return false;
  started.get();
  return true;
}

}  // namespace

void require_gpu(const Interrupt& interrupt) {
  try {
    while (!is_ready(start_in_background(), std::chrono::milliseconds(5)) && !interrupt.due()) {
    }
  } catch (const std::exception& cause) {
    refuse(cause);
  }
}

Accelerator::Driver Accelerator::cuda() { return {start_in_background, open_gpu, std::chrono::seconds(2)}; }

Accelerator::Accelerator(Device device, Scheduler& scheduler, Driver driver)
    : scheduler_(scheduler),
      driver_(std::move(driver)),
      forced_(device == Device::kGpu),
      born_(Clock::now()),
      device_(device) {}

// Under a work limit a GPU saves only the time of large rounds, so they must already have cost as much as its start.
bool Accelerator::worth_starting() const {
  const std::optional<Clock::time_point> deadline = scheduler_.interrupt().deadline();
  if (!deadline) return time_on_large_rounds_ >= driver_.start_cost;
  const Clock::time_point now = Clock::now();
  return now - born_ >= driver_.start_cost / 2 && *deadline - now >= 3 * driver_.start_cost;
}

void Accelerator::drop_gpu(const std::exception& cause) {
  const std::scoped_lock lock(mutex_);
  if (device_ == Device::kGpu) refuse(cause);
  device_ = Device::kCpu;
}

// The CPU goes on working while the GPU starts.
bool Accelerator::gpu_ready() {
  try {
    const std::scoped_lock lock(mutex_);
    if (device_ != Device::kAuto) return device_ == Device::kGpu;
    if (!started_.valid() && worth_starting()) started_ = driver_.start();
    return started_.valid() && is_ready(started_);
  } catch (const std::exception& cause) {
    drop_gpu(cause);
    return false;
  }
}

bool Accelerator::wants_filling() {
  if (!scheduler_.interrupt().deadline() || !gpu_ready()) return false;
  went_by_the_clock_ = true;
  return true;
}

std::vector<WindowResult> Accelerator::run_on_gpu(Workpiece& work, std::span<const Window> windows,
                                                  const RoundSettings& round) {
  if (!work.device) work.device = driver_.open(work.table);
  if (!work.device_has_plan) work.device->upload(work.plan.states);
  DeviceRunner::Outcome outcome = work.device->run(windows, round);

  PartialOffsets next{work.plan.states, std::move(outcome.waiting)};
  for (const Window& window : windows) {
    for (Index piece = window.begin; piece < window.end; ++piece) {
      if (window.frees(work.table.pieces[piece])) next.states[piece] = outcome.states[piece - windows.front().begin];
    }
  }
  std::atomic<bool> valid = next.waiting == waiting_in(next.states);
  scheduler_.run_all(static_cast<int>(windows.size()), windows.front().budget, [&](int at) {
    if (!work.table.is_valid(windows[at], next.states, round.capacity)) valid = false;
  });
  if (!valid) throw std::runtime_error("it returned an invalid plan");
  work.plan = std::move(next);
  work.device_has_plan = true;
  return std::move(outcome.results);
}

std::vector<WindowResult> Accelerator::run(Workpiece& work, std::span<const Window> windows,
                                           const RoundSettings& round) {
  const bool large = std::ssize(windows) * round.replicas >= tuning::kChainSlotsToFillGpu / 2;
  if ((large || forced_) && gpu_ready()) {
    try {
      return run_on_gpu(work, windows, round);
    } catch (const std::exception& cause) {
      work.device.reset();
      drop_gpu(cause);
    }
  }
  work.device_has_plan = false;
  const Clock::time_point start = Clock::now();
  std::vector<WindowResult> results = run_on_cpu(work.table, work.plan, windows, round, scheduler_);
  const std::scoped_lock lock(mutex_);
  if (large) time_on_large_rounds_ += Clock::now() - start;
  return results;
}

}  // namespace snugfit
