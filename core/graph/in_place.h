// Which of a graph's `in_place` entries apply under an order.
//
// Each pair of buffers is judged by itself, so an output can never cover a live view of its input, whatever the entry
// says. That keeps entries safe among aliases. It would also block an entry whose operator reads a view together with
// its base, so the entry is passed on to such a base.
#pragma once

#include <vector>

#include "core/graph/lifetimes.h"

namespace snugfit {

// `sequence` and `streams` are the lifetimes of one order, and are the same if there is one stream.
[[nodiscard]] std::vector<MayShare> applicable_in_place(const Problem& problem, const Lifetimes& sequence,
                                                        const Lifetimes& streams);

}  // namespace snugfit
