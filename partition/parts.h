// Temporal decomposition: cuts an instance wherever no item is live on both sides. The parts share no item and no
// section, so their plans combine freely and the peak is the highest of theirs. MiniMalloc (Moffitt, 2023) does the
// same.
#pragma once

#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// Cuts the instance into parts whose blocks, laid end to end, are its own in order. Small neighbours stay together,
// which keeps the number of parts in the hundreds; the search splits them further as it goes.
[[nodiscard]] std::vector<Instance> split_into_parts(Instance whole);

}  // namespace snugfit
