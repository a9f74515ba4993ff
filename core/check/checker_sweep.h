// The part of the checker that sweeps time, keeping the live address ranges in order.
#pragma once

#include "core/check/checker_view.h"

namespace snugfit::checking {

struct Sweep {
  Fault fault;
  Bytes load = 0;
};

// `find_overlap` needs every offset to be in range.
[[nodiscard]] Sweep sweep_time(const PlanView& plan, const Scope& scope, bool find_overlap);

}  // namespace snugfit::checking
