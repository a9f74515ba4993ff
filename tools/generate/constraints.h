// Constraints that are drawn to agree with a hidden plan.
#pragma once

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// Makes a witness if there is none, and adds `views` buffers that lie inside others.
void add_constraints(Generated& made, Features constraints, std::size_t views, Random& random);

}  // namespace snugfit
