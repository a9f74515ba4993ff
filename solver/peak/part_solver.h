// Solves one independent part by giving turns to its improvers, each according to what it has lately gained.
#pragma once

#include <memory>
#include <vector>

#include "core/rules.h"
#include "gpu/accelerator.h"
#include "solver/bandit.h"
#include "solver/improver.h"
#include "solver/peak/dfs_context.h"

namespace snugfit {

class PartSolver {
 public:
  PartSolver(Instance instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator);

  // Each returns the effort.
  Ticks find_first_plan(const Interrupt& interrupt);
  Ticks improve(const Turn& turn);

  [[nodiscard]] const Incumbent& incumbent() const { return incumbent_; }
  // Nothing is left to try, as when the improvers that never give up are switched off.
  [[nodiscard]] bool exhausted() const { return recruited_ && bandit_.all_retired(); }
  // Frees their memory. No turn may follow.
  void release_improvers() { improvers_.clear(); }

 private:
  void recruit();

  Instance instance_;
  Rules rules_;
  std::uint64_t seed_;
  Accelerator& accelerator_;
  Incumbent incumbent_;
  DfsContext context_;
  std::vector<std::unique_ptr<Improver>> improvers_;
  std::vector<std::string_view> names_;
  Bandit bandit_;
  bool recruited_ = false;
};

}  // namespace snugfit
