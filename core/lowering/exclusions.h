// Lowers temporal exclusions: pairs of buffers that may share bytes although their lifetimes overlap.
//
// A section must be a clique of the conflict graph, and an excluded pair is a missing edge. So such a section is
// replaced by a greedy edge clique cover, in which two buffers share a section exactly when they conflict.
#pragma once

#include "core/lowering/pieces.h"

namespace snugfit {

// Replaces each section that holds an excluded pair by several that hold none, and between them hold every other pair.
// Buffers with no exclusion span them all, and so stay in one piece.
//
// Each section that an excluded pair shares adds pieces, so only `most_overlap` such sections are granted, to the pairs
// that could save the most bytes per section. With `short_only`, a large problem gets no pair that shares many. Returns
// the other pairs, which stay conflicts.
[[nodiscard]] std::vector<BufferPair> honour_exclusions(const Problem& problem, std::vector<BufferPair> wanted,
                                                        std::int64_t most_overlap, bool short_only, Pieces& pieces);

}  // namespace snugfit
