// Reruns constructors, each time with the blocks to blame for the last overflow ranked earlier.
#pragma once

#include <vector>

#include "core/util/integer_math.h"
#include "cpu/greedy/construction.h"
#include "solver/improver.h"

namespace snugfit {

class Reordering : public Improver {
 public:
  // Starts from the given blame, one entry a block, or from none.
  Reordering(const Instance& instance, Constructor constructor, std::uint64_t seed, std::vector<int> blame = {});

  Ticks improve(Standing& standing, const Turn& turn) override;

  // As it stands after the last turn.
  [[nodiscard]] const std::vector<int>& blame() const { return chains_.empty() ? first_blame_ : chains_.front().blame; }

 private:
  // One line of reruns. A block's priority is the logarithm of its area, more or less, plus its blame.
  struct Chain {
    Random random;
    int size_weight;
    std::vector<int> blame;
    Standing found{};
  };

  Ticks rerun(Chain& chain, Height target, const Interrupt& interrupt) const;
  void assign_blame(Chain& chain, const Offsets& offsets, Height target) const;

  const Instance& instance_;
  Constructor constructor_;
  Random random_;
  std::vector<int> first_blame_;
  std::vector<Chain> chains_;
};

}  // namespace snugfit
