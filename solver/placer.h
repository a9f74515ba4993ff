// Gives pools and offsets to the buffers of a problem that has lifetimes.
#pragma once

#include <optional>

#include "core/lowering/pool_choices.h"
#include "solver/pools/assigned_solver.h"

namespace snugfit {

class Placer {
 public:
  // Lowers the problem, which must be valid, have no graph, and outlive the placer. `limit` is a capacity for every
  // pool.
  Placer(const Problem& problem, std::optional<Bytes> limit);

  // What is known without any search.
  [[nodiscard]] Result bounds() const;
  // Once only. The plan is not yet checked.
  [[nodiscard]] Result solve(const Objective& objective, Budget& budget, const ProgressCallback& on_progress = {});

 private:
  const Problem& problem_;
  PoolChoices choices_;
  std::optional<AssignedSolver> assigned_;  // if no buffer has a choice of pools
};

}  // namespace snugfit
