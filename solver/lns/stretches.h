// Constructs the plan of a long graph in stretches of time, side by side, each small enough to stay in the cache. Once
// the blocks that cross the cuts between them have their offsets, the stretches are independent.
#pragma once

#include <functional>
#include <vector>

#include "cpu/greedy/construction.h"
#include "partition/neighbourhoods.h"
#include "solver/improver.h"

namespace snugfit {

// From the start of time to its end, or none if the instance is shorter than `fewest` stretches.
[[nodiscard]] std::vector<Section> stretch_cuts(const Instance& instance, int fewest);

// `offsets` has those of the crossers, and `construct` may read its own blocks' from there. There is no plan if it
// gives none for some stretch.
[[nodiscard]] Construction construct_stretches(
    const Neighbourhoods& neighbourhoods, const std::vector<Section>& cuts, Offsets offsets, const Turn& turn,
    const std::function<Construction(const Subinstance& stretch, const Offsets& offsets)>& construct);

}  // namespace snugfit
