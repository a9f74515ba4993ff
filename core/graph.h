// Graphs of operators, and the lifetimes that an order of them gives. docs/graphs.md has the rules.
#pragma once

#include <cstddef>
#include <span>

#include "core/problem.h"

namespace snugfit {

// The part of validate() that concerns the graph. The operators may be listed in any order, if there is one in which
// they can run.
void validate_graph(const Problem& problem);

// The same buffers with lifetimes in place of the graph: positions in `order`, or clocks if there are several streams.
// The `in_place` entries that apply join `may_share`. No `order` means the listed one. The problem must have passed
// validate(). Throws InvalidProblem if the operators cannot run in that order.
[[nodiscard]] Problem scheduled(const Problem& problem, std::span<const std::size_t> order = {});

// Any problem with plain `lower` and `upper`: a graph's are positions in `order`, and clocks become the sums of their
// entries. With several streams that is one possible run, so a plan for it need not hold for the problem.
[[nodiscard]] Problem on_timeline(const Problem& problem, std::span<const std::size_t> order = {});

}  // namespace snugfit
