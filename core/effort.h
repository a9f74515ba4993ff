// Effort is counted in ticks, not in time, so that a limit on it gives the same result on every machine.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace snugfit {

// Roughly a nanosecond of one core.
using Ticks = std::int64_t;
inline constexpr Ticks kMicrosecond = 1'000;
inline constexpr Ticks kMillisecond = 1'000'000;
inline constexpr Ticks kBetweenPolls = 100 * kMicrosecond;  // how often a search reads its interrupt

// What can stop work at a point that another run would not repeat.
class Interrupt {
 public:
  using Clock = std::chrono::steady_clock;

  Interrupt() = default;
  Interrupt(std::optional<Clock::time_point> deadline, const std::atomic<bool>* cancel)
      : deadline_(deadline), cancel_(cancel) {}

  // Also due once a slot before `slot` has won, which makes this slot's work moot.
  [[nodiscard]] Interrupt for_slot(int slot, const std::atomic<int>& winner) const {
    Interrupt narrowed = *this;
    narrowed.slot_ = slot;
    narrowed.winner_ = &winner;
    return narrowed;
  }

  [[nodiscard]] std::optional<Clock::time_point> deadline() const { return deadline_; }
  [[nodiscard]] bool cancelled() const { return cancel_ != nullptr && cancel_->load(std::memory_order_relaxed); }
  [[nodiscard]] bool due() const {
    if (winner_ != nullptr && winner_->load(std::memory_order_relaxed) < slot_) return true;
    return cancelled() || (deadline_ && Clock::now() >= *deadline_);
  }

 private:
  std::optional<Clock::time_point> deadline_;
  const std::atomic<bool>* cancel_ = nullptr;
  const std::atomic<int>* winner_ = nullptr;
  int slot_ = 0;
};

}  // namespace snugfit
