// The union of ranges of bytes or addresses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace snugfit {

// Sorts the ranges from `begin` on, and joins those that overlap or touch. `kLow` and `kHigh` point to their ends.
template <auto kLow, auto kHigh, class Range>
void merge_touching(std::vector<Range>& ranges, std::size_t begin = 0) {
  std::sort(ranges.begin() + static_cast<std::ptrdiff_t>(begin), ranges.end(),
            [](const Range& a, const Range& b) { return a.*kLow < b.*kLow; });
  std::size_t end = begin;
  for (std::size_t next = begin; next < ranges.size(); ++next) {
    if (end > begin && ranges[next].*kLow <= ranges[end - 1].*kHigh) {
      ranges[end - 1].*kHigh = std::max(ranges[end - 1].*kHigh, ranges[next].*kHigh);
    } else {
      ranges[end++] = ranges[next];
    }
  }
  ranges.resize(end);
}

}  // namespace snugfit
