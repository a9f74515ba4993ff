// An instance made of some of another's items.
#pragma once

#include <span>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

// Copies the columns of `members`, which must be whole items, in that order. Sections and obstacles are left to the
// caller.
[[nodiscard]] Instance extract(const Instance& whole, std::span<const Index> members);

// Some items of an instance, as an instance of their own.
struct Subinstance {
  Instance instance;
  std::vector<Index> origin;  // for each block, its index in the whole

  [[nodiscard]] Offsets gather(const Offsets& whole) const;
  void scatter(const Offsets& own, Offsets& whole) const;
};

// The instance of just these members and obstacles, with its sections recomputed. The members must be whole items, in
// rising order.
[[nodiscard]] Subinstance restrict_to(const Instance& whole, std::span<const Index> members,
                                      std::vector<Obstacle> obstacles);

}  // namespace snugfit
