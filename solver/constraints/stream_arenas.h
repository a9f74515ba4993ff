// A plan for streams that seldom wait for one another. Nearly all their buffers may then be live together across
// streams, so one timeline reuses nothing, and there are too many conflicts to look at. Little is lost by giving each
// stream an arena of its own, in which its buffers nearly form a timeline.
#pragma once

#include "solver/pools/pool_state.h"

namespace snugfit {

// Offers the pool such a plan, and gives up once the arenas reach its peak. Needs clocks, and a plan.
void plan_stream_arenas(PoolState& pool, Budget& budget);

}  // namespace snugfit
