// The first-fit constructor: each item in turn takes the lowest offset at which it meets nothing placed before, so the
// plan is valid in any order. Largest first, it is the greedy that TensorFlow Lite Micro's memory planner uses.
#pragma once

#include "cpu/greedy/construction.h"

namespace snugfit {

// First, every item takes its entry in `hints` if there is one (not -1) and it is free. Gives up on shapes that would
// make it quadratic.
[[nodiscard]] Construction first_fit(const Instance& instance, const Order& order, const Offsets& hints,
                                     const Interrupt& interrupt);

}  // namespace snugfit
