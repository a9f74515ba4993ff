// Solves one independent part by giving turns to its improvers, each according to what it has lately gained.
#pragma once

#include <memory>
#include <vector>

#include "core/rules.h"
#include "cpu/dfs/search_space.h"
#include "gpu/accelerator.h"
#include "solver/bandit.h"
#include "solver/improver.h"

namespace snugfit {

class PartSolver {
 public:
  PartSolver(Instance instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator);

  // Each returns the effort.
  Ticks find_first_plan(const Interrupt& interrupt);
  Ticks improve(const Turn& turn);

  [[nodiscard]] const Standing& standing() const { return standing_; }
  // Nothing is left to try.
  [[nodiscard]] bool exhausted() const;

 private:
  void recruit();

  Instance instance_;
  Rules rules_;
  std::uint64_t seed_;
  Accelerator& accelerator_;
  Standing standing_;
  LazySearchSpace space_;
  std::vector<std::unique_ptr<Improver>> improvers_;
  Bandit bandit_;
};

}  // namespace snugfit
