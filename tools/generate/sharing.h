// Adds buffers that share bytes with others in the witness, so that a plan must use the sharing to be as low.
#pragma once

#include <vector>

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// The buffers that nothing has been built on yet. Building twice on one could make the additions collide.
class Bases {
 public:
  explicit Bases(std::size_t buffers) : taken_(buffers) {}

  [[nodiscard]] std::size_t size() const { return taken_.size(); }
  void take(std::size_t buffer) { taken_[buffer] = true; }
  // Most must still be free.
  [[nodiscard]] std::size_t draw(Random& random) const {
    std::size_t buffer = random.below(size());
    while (taken_[buffer]) buffer = random.below(size());
    return buffer;
  }

 private:
  std::vector<bool> taken_;
};

// Each adds `count` buffers, at most a tenth as many as there are. `add_arms` goes first, while all bases are free.
void add_arms(Generated& made, std::size_t count, Bases& bases, Random& random);
// The loads at time 0 and at `fullest` stay as they are, so a known optimum stands.
void add_outputs_in_place(Generated& made, std::size_t count, Time fullest, Bases& bases, Random& random);
void add_views(Generated& made, std::size_t count, const Bases& bases, Random& random);

// The buffers below `count`, by their starts.
[[nodiscard]] std::vector<std::size_t> in_order_of_start(const Problem& problem, std::size_t count);

}  // namespace snugfit
