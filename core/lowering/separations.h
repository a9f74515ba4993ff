// Lowers separations: pairs of buffers that may never share bytes. They are extra edges of the conflict graph, and a
// greedy edge clique cover turns them into sections. Each holds only buffers that conflict, so no plan is lost.
#pragma once

#include "core/lowering/pieces.h"

namespace snugfit {

// Adds sections after the end of time, each holding buffers of which no two may share a byte, until every separated
// pair is in one. The larger these cliques are, the fewer are needed and the more their loads prove.
void add_separations(const Problem& problem, std::span<const BufferPair> separations, Pieces& pieces);

}  // namespace snugfit
