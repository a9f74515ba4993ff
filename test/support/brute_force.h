// An exact method that shares nothing with the solver: every integer offset of every buffer, on raw time steps.
#pragma once

#include <optional>

#include "core/problem.h"

namespace snugfit::test {

inline constexpr Time kBruteForceSteps = 48;
inline constexpr Bytes kBruteForceBytes = 48;

// The least peak of any plan, for a problem with times from 0 to kBruteForceSteps. Nothing if the peak would pass
// kBruteForceBytes, if there is no plan, or if the answer would take long.
[[nodiscard]] std::optional<Bytes> brute_force_optimum(const Problem& problem);

// The most bytes held in one time step.
[[nodiscard]] Bytes brute_force_load(const Problem& problem);

}  // namespace snugfit::test
