// The pools that each alias group may go to.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.h"

namespace snugfit {

struct PoolChoice {
  PoolIndex pool = 0;
  Cost spill = 0;
};

// An alias group that has more than one choice.
struct FlexibleGroup {
  std::vector<std::size_t> members;  // rising
  std::vector<PoolChoice> choices;   // the least spill first

  [[nodiscard]] std::optional<int> rank_of(PoolIndex pool) const;
};

struct PoolChoices {
  std::vector<PoolIndex> first;  // by buffer: its group's first choice; empty if there is one pool
  std::vector<FlexibleGroup> flexible;
  Cost least_spill = 0;         // with every group at its first choice
  Contradiction contradiction;  // a group has no choice
};

// Throws InvalidProblem if some choice of pools would take the alignments past their limit.
[[nodiscard]] PoolChoices pool_choices(const Problem& problem);

}  // namespace snugfit
