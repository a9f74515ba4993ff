// The plan that neighbourhood search starts from. Blocks that cross thin cuts go to the bottom, where they leave the
// windows between them whole. A long graph is drafted in stretches, at once, each small enough to stay in the cache.
//
// It only makes a plan, so no proof rests on it.
#pragma once

#include "cpu/greedy/construction.h"
#include "partition/neighbourhoods.h"
#include "solver/improver.h"

namespace snugfit {

[[nodiscard]] Construction draft_plan(const Instance& instance, const Neighbourhoods& neighbourhoods, const Turn& turn);

}  // namespace snugfit
