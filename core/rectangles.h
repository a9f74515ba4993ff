// What gaps leave of a buffer, as rectangles over time and bytes. The checker works this out for itself.
#pragma once

#include <algorithm>
#include <span>

#include "core/problem.h"

namespace snugfit {

// From `lower` until `upper`, a buffer holds its bytes [low, high).
struct Rectangle {
  Time lower = 0;
  Time upper = 0;
  Bytes low = 0;
  Bytes high = 0;
};

[[nodiscard]] inline std::span<const Gap> gaps_of(const Problem& problem, std::size_t buffer) {
  const auto first = std::ranges::lower_bound(problem.gaps, buffer, {}, &Gap::buffer);
  return {first, std::find_if(first, problem.gaps.end(), [=](const Gap& gap) { return gap.buffer != buffer; })};
}

// In order of time. Each lasts for some time, and holds some bytes unless the buffer's size is 0.
void for_each_rectangle(const Problem& problem, std::size_t buffer, auto visit) {
  Time from = problem.lower[buffer];
  for (const Gap& gap : gaps_of(problem, buffer)) {
    if (from < gap.lower) visit(Rectangle{from, gap.lower, 0, problem.size[buffer]});
    if (gap.lower < gap.upper && gap.low < gap.high) visit(Rectangle{gap.lower, gap.upper, gap.low, gap.high});
    from = gap.upper;
  }
  if (from < problem.upper[buffer]) visit(Rectangle{from, problem.upper[buffer], 0, problem.size[buffer]});
}

}  // namespace snugfit
