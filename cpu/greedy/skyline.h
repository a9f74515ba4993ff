// The skyline constructor: fills each valley with the best-ranked item that lies inside it, and raises a valley in
// which none does to its lower neighbour. An item of several blocks is treated as the one rectangle that encloses them.
//
// The plan is valid because each item goes above all that was placed in its sections. This is the best-fit heuristic
// for strip packing (Burke, Kendall and Whitwell, 2004), which Sekiyama et al. (2018) applied to memory planning.
#pragma once

#include "cpu/greedy/construction.h"

namespace snugfit {

// Gives no plan if it is interrupted, or takes many times its usual effort.
[[nodiscard]] Construction skyline(const Instance& instance, const Order& order, const Interrupt& interrupt);

// Always gives a plan: where that would take too long, a near-linear one that lies above every obstacle.
[[nodiscard]] Construction sure_skyline(const Instance& instance, const Order& order, const Interrupt& interrupt);

}  // namespace snugfit
