// What a problem's hints say about the whole plan.
#pragma once

#include <optional>
#include <vector>

#include "core/lowering/pool_choices.h"

namespace snugfit {

// Whether the peaks of pools that keep their hints can be added up.
[[nodiscard]] bool hints_are_within_limit(const Problem& problem);

// For each flexible group, which of its choices the hints name. The first, where they name none.
[[nodiscard]] std::vector<int> hinted_ranks(const Problem& problem, const PoolChoices& choices);

struct HintedPlan {
  std::vector<Bytes> offsets;
  bool fits = false;
};

// The hints and the pins, if in these pools they make a plan that breaks no rule but perhaps a capacity.
[[nodiscard]] std::optional<HintedPlan> hinted_plan(const Problem& problem, std::span<const PoolIndex> pools,
                                                    std::optional<Bytes> limit);

}  // namespace snugfit
