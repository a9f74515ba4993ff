// Lower bounds on the peak that need no search. The blocks of a section are a clique, so their sizes add up. Blocks
// that share an alignment cannot start in one another's padding, so all but the uppermost add their padding too.
#pragma once

#include "core/lowering/instance.h"

namespace snugfit {

// The largest step that divides every block's offset and every obstacle's start. Nothing can use the padding that
// rounds a block up to it, so only the uppermost block of a section does without.
[[nodiscard]] Height grain_of(const Instance& instance);

// No plan has a lower Instance::peak_of(), given that the peak also clears every obstacle.
[[nodiscard]] Height lower_bound_of(const Instance& instance);

}  // namespace snugfit
