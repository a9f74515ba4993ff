// The skyline constructor: fills each valley with the best-ranked item that lies inside it, and gives up a valley in
// which none does. An item of several blocks is treated as the one rectangle that encloses them.
#pragma once

#include "cpu/greedy/construction.h"

namespace snugfit {

// Gives no plan if it is interrupted, or takes many times its usual effort.
[[nodiscard]] Construction skyline(const Instance& instance, const Order& order, const Interrupt& interrupt);

// Always gives a plan: where that would take too long, a near-linear one that lies above every obstacle.
[[nodiscard]] Construction sure_skyline(const Instance& instance, const Order& order, const Interrupt& interrupt);

}  // namespace snugfit
