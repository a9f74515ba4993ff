// Choices of pool for the flexible groups, whole or in part, and what follows from one without any search.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/lowering/pool_choices.h"
#include "core/result.h"

namespace snugfit {

using Ranks = std::vector<int>;  // for each flexible group, its place in its list of choices
inline constexpr int kUndecided = -1;

using Scores = std::vector<Cost>;  // for each term; compared in order
[[nodiscard]] Scores scores_of(const Result& result, Cost TermResult::*field);
// The larger of the two, in each term.
[[nodiscard]] Scores each_raised(Scores bounds, const Scores& others);

// What one pool holds, and the price of moving each buffer's group on to its next choice.
struct PoolContents {
  std::vector<std::size_t> buffers;
  std::vector<Cost> prices;
  bool any_evictable = false;

  bool operator==(const PoolContents&) const = default;
};

struct Assignments {
  const Problem& problem;
  const PoolChoices& choices;
  const Objective& objective;
  std::optional<Bytes> limit;  // a capacity for every pool

  [[nodiscard]] const FlexibleGroups& groups() const { return choices.flexible; }
  [[nodiscard]] Ranks all(int rank) const { return Ranks(groups().size(), rank); }  // NOLINT: braces would list two
  // By buffer.
  [[nodiscard]] std::vector<PoolIndex> pools_of(const Ranks& ranks) const;
  // With the undecided groups in their first choices.
  [[nodiscard]] Cost spill_of(const Ranks& ranks) const;
  // Without `is_evictable`, every group that has a later choice may go.
  [[nodiscard]] PoolContents contents_of(PoolIndex pool, const Ranks& ranks,
                                         const std::function<bool(std::size_t group)>& is_evictable = {}) const;

  // The bounds of the pools, with the undecided groups left out.
  [[nodiscard]] Result pool_bounds(const Ranks& ranks) const;
  // A bound on each term but the spill, however the rest are decided. Nothing if no way fits. `root` has the bounds of
  // the whole problem.
  [[nodiscard]] std::optional<TermValues> bounds_of(const Ranks& ranks, const Result& root) const;
  // By pool: the least that the undecided groups which prefer it pay for steps to their second choices.
  [[nodiscard]] std::vector<Cost> least_evictions(const Ranks& ranks) const;
  // The least that all groups pay for steps past their second choices.
  [[nodiscard]] Cost least_later_steps() const;
};

}  // namespace snugfit
