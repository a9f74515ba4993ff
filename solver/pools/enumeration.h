// Branch and bound over the flexible groups' pools, the largest group first. Each whole choice is solved by itself.
//
// A subtree is cut only if its bounds show that nothing in it fits, or beats the incumbent. A leaf that is neither
// solved nor refuted leaves its bound behind, so once the whole tree is walked, the least of those bounds every plan.
#pragma once

#include "solver/pools/flexible_state.h"

namespace snugfit {

// Starts afresh each time, and proves nothing if the budget runs out.
void enumerate_pools(FlexibleState& state, Budget& budget);

}  // namespace snugfit
