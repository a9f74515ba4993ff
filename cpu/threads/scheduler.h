// Runs numbered slots on threads. Slots share nothing that changes, so no result depends on the threads.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "core/effort.h"

namespace snugfit {

class Arena;

class Scheduler {
 public:
  // 0 threads means all cores or, inside a batch or the caller's own oneTBB arena, the threads of that.
  Scheduler(int threads, Interrupt interrupt);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  [[nodiscard]] const Interrupt& interrupt() const { return interrupt_; }

  // Runs every slot. Work too small to repay waking a thread, going by `ticks_per_slot`, stays on the caller's.
  void run_all(int slots, Ticks ticks_per_slot, const std::function<void(int slot)>& run);

  // Runs slots until one returns true, and returns how many count: those up to the lowest-numbered winner. Later
  // slots may or may not have run, so their results and their effort must be ignored.
  int run_until_success(int slots, Ticks ticks_per_slot, const std::function<bool(int slot, const Interrupt&)>& run);

 private:
  int threads_;
  Interrupt interrupt_;
  std::once_flag started_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace snugfit
