// A plan as rectangles over time and address, pool by pool.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/problem.h"

namespace snugfit {

// From `lower` until `upper` a buffer holds the addresses [low, high). Never empty.
struct Holding {
  std::size_t buffer = 0;
  Time lower = 0;
  Time upper = 0;
  Bytes low = 0;
  Bytes high = 0;
  Bytes padded_high = 0;  // where it ends once its size is rounded up

  [[nodiscard]] bool covers(Time time) const { return lower <= time && time < upper; }
};

// Holdings overlap where aliases or exclusions let them, or if the plan is invalid.
struct Layout {
  std::vector<Holding> holdings;    // by buffer, then by time
  std::vector<ByteRange> reserved;  // rising, and apart
  Bytes peak = 0;
  std::optional<Bytes> capacity;

  // The addresses that are either in use or free.
  [[nodiscard]] Bytes arena() const { return std::max(peak, capacity.value_or(0)); }
  [[nodiscard]] ByteRange padded_range(std::size_t holding) const {
    return {holdings[holding].low, std::min(holdings[holding].padded_high, arena())};
  }
};

[[nodiscard]] inline Bytes total_of(std::span<const ByteRange> ranges) {
  Bytes total = 0;
  for (const ByteRange& range : ranges) total += range.end - range.begin;
  return total;
}

// One layout per pool. Offsets lie from 0 to kMaxTotalBytes. `pools` and `capacity` are as for check().
[[nodiscard]] std::vector<Layout> layouts_of(const Problem& problem, std::span<const Bytes> offsets,
                                             std::span<const PoolIndex> pools = {},
                                             std::optional<Bytes> capacity = std::nullopt);

// The two may be further apart than a Time can say.
[[nodiscard]] constexpr double duration_of(Time lower, Time upper) {
  return static_cast<double>(static_cast<std::uint64_t>(upper) - static_cast<std::uint64_t>(lower));
}

// peak / load - 1. A load of 0 has no ratio, unless the peak is 0 too.
[[nodiscard]] constexpr std::optional<double> waste_of(Bytes peak, Bytes load) {
  if (load == 0) return peak == 0 ? std::optional(0.0) : std::nullopt;
  return static_cast<double>(peak - load) / static_cast<double>(load);
}

}  // namespace snugfit
