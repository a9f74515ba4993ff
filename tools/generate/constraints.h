// Constraints that are drawn to agree with a hidden plan.
#pragma once

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// Makes a witness if there is none. Aliases, may_share and branches each add `share` buffers.
void add_constraints(Generated& made, Features constraints, std::size_t share, Random& random);

// They are drawn for the listed order. The graph has its streams and its work in place already.
void constrain_graph(Generated& made, Features constraints, Random& random);

}  // namespace snugfit
