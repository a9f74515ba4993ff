// Places in time that few bytes cross. Once the blocks that cross one are settled, its two sides are independent.
//
// They are small separators of the interval graph. Cuts only guide heuristics, so no proof rests on them.
#pragma once

#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// For each section, and for the end of time, the bytes of the blocks that are live both before it and in it.
[[nodiscard]] std::vector<Height> cut_weights(const Instance& instance);

// The cuts that only a small part of `load` crosses and that have no thinner one nearby, in order of time.
[[nodiscard]] std::vector<Section> thin_cuts(const Instance& instance, Height load);

// The start of time, the thinnest cut that leaves each stretch about `blocks` blocks, and the end of time.
[[nodiscard]] std::vector<Section> evenly_spaced_cuts(const Instance& instance, Index blocks);

// For each block, whether its item crosses one of the cuts.
[[nodiscard]] std::vector<bool> crossers_of(const Instance& instance, const std::vector<Section>& cuts);

}  // namespace snugfit
