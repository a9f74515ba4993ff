// Tells problems apart by what they ask, and not by how they are written.
#pragma once

#include <cstdint>

#include "core/problem.h"

namespace snugfit {

// Unchanged by names, the order of buffers, and any stretching of time.
[[nodiscard]] std::uint64_t fingerprint_of(const Problem& problem);

}  // namespace snugfit
