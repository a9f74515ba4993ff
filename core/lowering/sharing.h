// Makes use of the permissions to share, as far as sections can say them at a fair price.
#pragma once

#include "core/lowering/pieces.h"

namespace snugfit {

// What the sections still keep apart, though the problem does not.
struct Unused {
  bool any = false;
  std::vector<BufferPair> pairs;  // of those that may overlap in any way, the likeliest to gain by it
};

// Takes the pieces of cut_into_pieces(). At Fidelity::kForPairs, the two of a may_share entry share no section.
[[nodiscard]] Unused use_permissions(const Problem& problem, Fidelity fidelity, Pieces& pieces);

}  // namespace snugfit
