// The part of the checker for lifetimes on several streams. They have no one time to sweep, so it sweeps the addresses.
#pragma once

#include "core/check/checker_view.h"

namespace snugfit::checking {

// For a problem with clocks.
[[nodiscard]] bool concurrent(const Clocks& clocks, std::size_t a, std::size_t b);

// The first overlap, by address. Needs every offset to be in range.
[[nodiscard]] Fault sweep_addresses(const PlanView& plan, const Scope& scope);

}  // namespace snugfit::checking
