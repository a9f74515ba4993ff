// A pool's usage over time.
#pragma once

#include <span>
#include <vector>

#include "tools/metrics/layout.h"
#include "tools/metrics/usage.h"

namespace snugfit {

// One entry for each time at which a holding starts or ends. O(n log n).
[[nodiscard]] std::vector<Usage> timeline_of(const Layout& layout);

// The fullest entry in each of at most `count` runs of the timeline.
[[nodiscard]] std::vector<Usage> thin_out(std::span<const Usage> timeline, std::size_t count);

}  // namespace snugfit
