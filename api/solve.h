// The solver's entry point.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "core/device.h"
#include "core/problem.h"
#include "core/rules.h"

namespace snugfit {

enum class Status {
  kOptimal,     // a checked plan, proved best
  kFeasible,    // a checked plan within the capacity, not proved best
  kInfeasible,  // proved: no plan fits
  kUnknown,     // a limit came first: no fitting plan, and no proof
};

[[nodiscard]] constexpr const char* name_of(Status status) {
  constexpr const char* kNames[] = {"optimal", "feasible", "infeasible", "unknown"};
  return kNames[static_cast<int>(status)];
}

// Why the solver stopped. After kTimeLimit and kCancelled, another run may give another plan.
enum class Stop { kFinished, kWorkLimit, kTimeLimit, kCancelled };

struct Progress {
  Bytes peak = 0;  // of the best plan so far, which may exceed the capacity
  Bytes lower_bound = 0;
  double seconds = 0;
  Term term = Term::kTotalPeak;  // what is being lowered
  Cost value = 0;                // of that term, in the best plan so far
};

struct Options {
  std::optional<Bytes> capacity;  // limits every pool, on top of its own
  bool minimize = false;          // go on after the first plan within the capacity; implied when there is none

  // With neither limit, the solver stops on a work limit that grows with the problem.
  std::optional<std::chrono::duration<double>> time_limit;
  std::optional<std::int64_t> work_limit;  // a unit is roughly a microsecond of one core

  int threads = 0;  // 0: all cores
  std::uint64_t seed = 0;
  Device device = Device::kAuto;
  Rules rules;

  // Called after improvements and between rounds of search, one call at a time, from any of the solver's threads.
  std::function<void(const Progress&)> on_progress;
  // Setting it, from another thread or a signal handler, acts as a limit reached.
  const std::atomic<bool>* cancel = nullptr;
};

struct PoolResult {
  Bytes peak = 0;         // the largest offset + size or reserved address; meaningful if there is a plan
  Bytes lower_bound = 0;  // proved: no plan has a lower peak here
  Bytes load = 0;         // the most bytes live here at one time; without a plan, flexible buffers are left out
};

struct TermResult {
  Term term = Term::kTotalPeak;
  Cost value = 0;
  Cost bound = 0;  // proved: no plan that is as good in the earlier terms has less
};

struct Result {
  Status status = Status::kUnknown;
  Stop stop = Stop::kFinished;
  std::vector<Bytes> offsets;    // one a buffer if has_plan()
  std::vector<PoolIndex> pools;  // likewise, but empty if the problem has only one pool

  // Summed over the pools.
  Bytes peak = 0;         // meaningful if has_plan()
  Bytes lower_bound = 0;  // proved: no plan has a lower peak
  Bytes load = 0;         // the most bytes live at one time

  std::vector<PoolResult> by_pool;
  std::vector<TermResult> objective;  // if has_plan(), in order; the plan is optimal when each is at its bound
  Contradiction contradiction;        // if the problem has no plan at any capacity
  std::int64_t work = 0;
  double seconds = 0;

  [[nodiscard]] bool has_plan() const { return status == Status::kOptimal || status == Status::kFeasible; }
};

// Safe to call from many threads. Throws InvalidProblem and DeviceUnavailable.
[[nodiscard]] Result solve(const Problem& problem, const Options& options = {});

}  // namespace snugfit
