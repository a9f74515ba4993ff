// What a baseline is given, and the steps that several have in common.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/lowering/lowering.h"
#include "cpu/greedy/construction.h"
#include "tools/baselines/baselines.h"

namespace snugfit::baseline {

// A lowered problem with at least one block.
struct Job {
  const Problem& problem;
  const Lowered& lowered;
  const Instance& instance;
  const BaselineOptions& options;
  std::optional<Height> capacity;

  // A search stops once its peak is this low.
  [[nodiscard]] Height enough() const { return std::max({lowered.load, lowered.fixed_peak, capacity.value_or(0)}); }
  [[nodiscard]] bool spent(Ticks ticks) const { return ticks >= options.work || options.interrupt.due(); }
  // Of the buffer behind a block, in the problem's own time.
  [[nodiscard]] double lifetime_of(Index block) const;
};

// The first block of each item: the largest item first, then the longest-lived, then in the problem's order.
[[nodiscard]] Order items_by_size(const Job& job);
// The engine's first fit, on an order that names one block of each item.
[[nodiscard]] Construction first_fit_items(const Job& job, const Order& items);

// For each block, those that share a section with it.
using Conflicts = std::vector<std::vector<Index>>;
// Throws Unsupported if there are too many.
[[nodiscard]] Conflicts conflicts_of(const Instance& instance);

// Looks for a plan within a capacity, and adds its effort to `ticks` until that reaches `until`.
using Fitter = std::function<Offsets(Height capacity, Ticks& ticks, Ticks until)>;
// Asks once if the job has a capacity. Otherwise it bisects, and takes a search that gives up for a "no".
[[nodiscard]] Offsets fit_or_bisect(const Job& job, const Fitter& fit);

}  // namespace snugfit::baseline
