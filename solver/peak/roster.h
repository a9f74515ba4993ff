// Which improvers a part gets, and how much of its effort each starts with.
#pragma once

#include <memory>
#include <vector>

#include "core/rules.h"
#include "gpu/accelerator.h"
#include "solver/improver.h"
#include "solver/peak/dfs_context.h"

namespace snugfit {

struct Recruit {
  std::string_view name;
  std::unique_ptr<Improver> improver;
  int share;
  Ticks delay;  // it starts once a rival of equal share would have spent this much
};

[[nodiscard]] std::vector<Recruit> roster_for(const Instance& instance, DfsContext& context, const Rules& rules,
                                              std::uint64_t seed, Accelerator& accelerator);

}  // namespace snugfit
