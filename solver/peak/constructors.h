// Greedy plans: runs first fit and the skyline (cpu/greedy) in each order that is worth trying, the likeliest first.
// It only offers plans, so no proof rests on it.
#pragma once

#include "cpu/greedy/construction.h"
#include "cpu/greedy/orders.h"
#include "solver/improver.h"

namespace snugfit {

// The effort includes that of ranking the blocks.
[[nodiscard]] Construction construct(const Instance& instance, Constructor constructor, const Order& order,
                                     const Interrupt& interrupt);

// A plan to start from: the hints completed, if there are any. An interrupt makes it worse, but there is one.
Ticks construct_first_plan(const Instance& instance, Incumbent& incumbent, const Interrupt& interrupt);

class Constructors : public Improver {
 public:
  explicit Constructors(const Instance& instance);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  // What one order gained says nothing of the next.
  [[nodiscard]] int promise(int /*peak_gain*/) const override { return 0; }
  [[nodiscard]] bool exhausted() const override;

 private:
  const Instance& instance_;
  int next_;
};

}  // namespace snugfit
