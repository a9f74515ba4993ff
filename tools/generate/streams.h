// Lifetimes as vector clocks.
#pragma once

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// Deals the buffers out to four streams, which wait for one another only where the witness reuses bytes. Buffers that
// were live together still are, and the witness still holds, so a known optimum stands. There must be no gaps.
void spread_over_streams(Generated& made, Random& random);

}  // namespace snugfit
