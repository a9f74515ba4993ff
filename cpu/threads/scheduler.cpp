#include "cpu/threads/scheduler.h"

#include <atomic>

#include "core/tuning.h"
#include "cpu/threads/threads.h"

namespace snugfit {

Scheduler::Scheduler(int threads, Interrupt interrupt) : threads_(threads), interrupt_(interrupt) {}

Scheduler::~Scheduler() = default;

void Scheduler::run_all(int slots, Ticks ticks_per_slot, const std::function<void(int)>& run) {
  const bool worth_sharing = threads_ != 1 && (slots - 1) * ticks_per_slot >= tuning::kWorthSharing;
  if (worth_sharing) std::call_once(started_, [this] { arena_ = make_arena(threads_); });
  if (!worth_sharing || !arena_) {
    for (int slot = 0; slot < slots; ++slot) run(slot);
    return;
  }
  // Whichever task a thread steals, it takes the lowest slot not yet begun: earlier slots are the likelier winners.
  std::atomic<int> next = 0;
  arena_->repeat(slots, [&] { run(next++); });
}

int Scheduler::run_until_success(int slots, Ticks ticks_per_slot,
                                 const std::function<bool(int, const Interrupt&)>& run) {
  std::atomic<int> winner = slots - 1;
  run_all(slots, ticks_per_slot, [&](int slot) {
    int best = winner;
    if (slot > best || !run(slot, interrupt_.for_slot(slot, winner))) return;
    while (slot < best && !winner.compare_exchange_weak(best, slot)) {
    }
  });
  return winner + 1;
}

}  // namespace snugfit
