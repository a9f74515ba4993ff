// Lowers branches by running the arms one after another. The sections of a choice are repeated once for each arm, and
// each copy holds one arm and everything outside the choice. A buffer that is live all through the choice stays in one
// piece. One that starts or ends during it needs a piece in each copy, so a choice with many of those is left alone.
#pragma once

#include <vector>

#include "core/lowering/pieces.h"

namespace snugfit {

// The choices that exclusions spell out: sets of buffers that fall into arms, with every pair across arms excluded.
[[nodiscard]] std::vector<Branch> branches_in_exclusions(const Problem& problem);

// Adds about `spare_pieces` at most, beyond a share of the arms' own. Returns the choices whose arms still meet.
[[nodiscard]] std::vector<const Branch*> sequence_arms(std::size_t buffers, std::vector<const Branch*> choices,
                                                       std::int64_t spare_pieces, Pieces& pieces);

}  // namespace snugfit
