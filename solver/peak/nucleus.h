// The blocks that are planned before all others: those live in *hot* sections, and some of the largest. First fit
// places the rest around them, and sections heat up wherever that overflows.
//
// A nucleus is the problem with some blocks left out, so a capacity that it cannot fit is refuted for the whole.
#pragma once

#include <vector>

#include "cpu/greedy/construction.h"

namespace snugfit {

class Nucleus {
 public:
  explicit Nucleus(const Instance& instance) : instance_(instance) {}

  [[nodiscard]] Height load();
  [[nodiscard]] const Order& by_area();

  // Cold means that no sections are chosen: before start_from_sections_of(), and after cool().
  [[nodiscard]] bool cold() const { return hot_.empty(); }
  void cool() { hot_.clear(); }
  void start_from_sections_of(Height least_load);

  // For each block, 1 if it is live in a hot section.
  [[nodiscard]] std::vector<Height> hot_blocks() const;
  // The whole items of the `marked` blocks and of the `more` largest others, in rising order.
  [[nodiscard]] std::vector<Index> with_largest(std::vector<Height> marked, std::int64_t more);

  // A plan for all blocks that keeps the offsets other than -1, or none if first fit gives up.
  [[nodiscard]] Construction complete(const Offsets& kept, const Interrupt& interrupt);
  // Heats up around the blocks above `target`, for at most the effort that the plan took. Returns the effort, which is
  // zero only if there are none.
  Ticks heat_overflow(const Construction& plan, Height target);

 private:
  const std::vector<Height>& loads();
  void heat_around(Index block);

  const Instance& instance_;
  std::vector<Height> loads_;
  std::vector<Height> hot_;  // by section: 1 or 0
  Order order_;
};

}  // namespace snugfit
