// What a solve found, and what it proved.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/problem.h"
#include "core/search_stats.h"

namespace snugfit {

enum class Status {
  kOptimal,     // a checked plan, proved best
  kFeasible,    // a checked plan within the capacity, not proved best
  kInfeasible,  // proved: no plan fits
  kUnknown,     // no fitting plan, and no proof; the stop says why
};

[[nodiscard]] constexpr const char* name_of(Status status) {
  constexpr const char* kNames[] = {"optimal", "feasible", "infeasible", "unknown"};
  return kNames[static_cast<int>(status)];
}

// Why the solver stopped.
enum class Stop {
  kFinished,  // with a proof, or with a fit where any would do
  kWorkLimit,
  kTimeLimit,
  kCancelled,
  kExhausted,    // it had nothing left to try, so a higher limit would not help
  kOutOfMemory,  // the plan is the best that it had by then
};

inline constexpr std::array kStopNames{"finished",  "work_limit", "time_limit",
                                       "cancelled", "exhausted",  "out_of_memory"};

[[nodiscard]] constexpr const char* name_of(Stop stop) { return kStopNames[static_cast<std::size_t>(stop)]; }

// Whether another run gives the same result.
[[nodiscard]] constexpr bool is_reproducible(Stop stop) {
  return stop == Stop::kFinished || stop == Stop::kWorkLimit || stop == Stop::kExhausted;
}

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
  std::vector<Bytes> offsets;      // one a buffer if has_plan()
  std::vector<PoolIndex> pools;    // likewise, but empty if the problem has only one pool
  std::vector<std::size_t> order;  // a graph's operators, as they must run; without a plan, the best order tried

  // Summed over the pools.
  Bytes peak = 0;         // meaningful if has_plan()
  Bytes lower_bound = 0;  // proved: no plan has a lower peak
  Bytes load = 0;         // the most bytes live at one time
  Bytes given_load = 0;   // likewise in the listed order, if Options::reorder applied to a graph; otherwise 0

  std::vector<PoolResult> by_pool;
  std::vector<TermResult> objective;  // if has_plan(), in order; the plan is optimal when each is at its bound
  Contradiction contradiction;        // if the problem has no plan at any capacity
  std::int64_t work = 0;
  SearchStats stats;  // the work of its methods adds up to `work`
  double seconds = 0;

  [[nodiscard]] bool has_plan() const { return status == Status::kOptimal || status == Status::kFeasible; }
};

}  // namespace snugfit
