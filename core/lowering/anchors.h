// What each alias group's offset must satisfy by itself, given its members' alignments and pins and its pool.
#pragma once

#include <vector>

#include "core/lowering/alias_groups.h"
#include "core/problem.h"

namespace snugfit {

// Columns that are read at a group's leader. Each may be empty, as in the problem.
struct Anchors {
  std::vector<Bytes> alignment;
  std::vector<Bytes> phase;  // the offset modulo the alignment
  std::vector<Bytes> pin;
  std::vector<Bytes> hint;
  Contradiction contradiction;

  [[nodiscard]] Bytes phase_of(Index leader) const { return phase.empty() ? 0 : phase[leader]; }
  [[nodiscard]] Bytes pin_of(Index leader) const { return pin.empty() ? kNoOffset : pin[leader]; }
  [[nodiscard]] Bytes lowest_offset(Index leader) const {
    return pin_of(leader) == kNoOffset ? phase_of(leader) : pin[leader];
  }
};

// Throws InvalidProblem if alignments could combine to more than the solver can add up, in any pools that are allowed.
// With it, whether a problem is refused does not depend on which choices of pool the search happens to try.
void require_combinable_alignments(const Problem& problem, const AliasGroups& groups);

// For a problem with one pool. Throws InvalidProblem if alignments combine to more than the solver can add up.
[[nodiscard]] Anchors anchors_of(const Problem& problem, const AliasGroups& groups);

}  // namespace snugfit
