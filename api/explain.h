// Why a problem does not fit, and what would make it fit.
#pragma once

#include <optional>
#include <vector>

#include "api/solve.h"

namespace snugfit {

// A pool that is too small, or that the solver could not fit.
struct Shortfall {
  static constexpr PoolIndex kAllPools = -1;  // taken together, when no one pool is to blame

  PoolIndex pool = 0;
  Bytes capacity = 0;
  Bytes needed = 0;             // proved: no plan needs less
  std::optional<Bytes> enough;  // the peak of a plan that was found

  // The busiest moment: in a graph, of the given order; with clocks, of one possible run, timed by their sums.
  Time time = 0;
  std::optional<std::size_t> running;  // in a graph: the position of the operator that runs then
  Bytes load = 0;
  Bytes reserved = 0;
  std::vector<std::size_t> live;  // the largest first

  // 0 if the verdict is unknown.
  [[nodiscard]] Bytes short_by() const { return needed > capacity ? needed - capacity : 0; }
};

// Buffers are given by their positions in the problem. Sets of them are made of whole alias groups.
struct Explanation {
  Contradiction contradiction;  // if there is one, there is nothing else
  std::vector<Shortfall> shortfalls;

  // Where every load fits but no packing does: buffers that are proved not to fit together.
  std::vector<std::size_t> conflict;
  bool conflict_is_irreducible = false;  // without any one of its groups, the others were solved

  // Without these buffers, the rest was solved and checked. Empty if no such set was found.
  std::vector<std::size_t> spill;
  Bytes spill_bytes = 0;
  Cost spill_cost = 0;          // the same as the bytes, unless the problem gives spill costs
  bool spill_is_least = false;  // proved: no set costs less

  // Another such set, if one was found with fewer buffers.
  std::vector<std::size_t> fewest;
  Bytes fewest_bytes = 0;
  Cost fewest_cost = 0;
  bool fewest_is_least = false;  // proved: no set has fewer buffers than this one or, if it is empty, than `spill`

  // For a graph solved without Options::reorder: with it, a plan was found that fits and has this peak.
  std::optional<Bytes> reordered_peak;

  // On request: the lowest plan found with the capacities removed. It breaks no other rule.
  std::optional<Result> over_capacity;
};

enum class OverCapacityPlan : bool { kNo, kYes };

// `result` is what solve() returned for this problem and these options; if it has a plan, the explanation is empty.
// Takes what the solve left of a time limit, and as much work again as a work limit, or else a second or so.
[[nodiscard]] Explanation explain(const Problem& problem, const Options& options, const Result& result,
                                  OverCapacityPlan wanted = OverCapacityPlan::kNo);

}  // namespace snugfit
