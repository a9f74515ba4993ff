// Lowers vector clocks to one timeline, on which buffers that may be live together are.
#pragma once

#include <span>
#include <vector>

#include "core/problem.h"

namespace snugfit {

struct Hull {
  Time lower = 0;
  Time upper = 0;
};

// A lifetime for each of these buffers, which must all be live at some time. Of two that do not meet, one is over
// before the other in every run. The converse holds on one stream, and nearly so where the streams wait for one another
// often.
[[nodiscard]] std::vector<Hull> clock_hulls(const Clocks& clocks, std::span<const std::size_t> buffers);

}  // namespace snugfit
