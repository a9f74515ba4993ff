// Lowers temporal exclusions.
#pragma once

#include "core/lowering/pieces.h"

namespace snugfit {

// Replaces each section that holds an excluded pair by several that hold none, and between them hold every other pair.
// Buffers with no exclusion span them all, and so stay in one piece.
//
// A pair costs pieces for every section that it shares. Past `most_overlap` sections in all, the pairs that could save
// the fewest bytes for that are kept apart like any others, and the result says so.
[[nodiscard]] Pieces honour_exclusions(const Problem& problem, const Pieces& pieces, std::int64_t most_overlap);

}  // namespace snugfit
