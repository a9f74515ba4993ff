// Restates a graph problem as a LoadGraph, with a step for each operator.
#pragma once

#include <span>
#include <vector>

#include "core/problem.h"
#include "solver/order/load_graph.h"

namespace snugfit::order {

// How to count bytes that may or may not be shared.
enum class Counting {
  kAtLeast,  // no plan spans less than the load, so a bound on the load holds for every plan
  kInFull,   // the better guide where exclusions, branches or loose aliases leave little else to count
};

struct LoadModel {
  LoadGraph graph;
  Bytes unused = 0;         // buffers that no operator uses, which add to the load of whichever runs first
  bool leaves_out = false;  // counting in full would give another graph
};

// Step i is operator `order[i]`. `sizes` take the place of the problem's, with 0 for a buffer that is left out. If all
// offsets are multiples of `unit`, distances count as rounded up to that.
[[nodiscard]] LoadModel load_model(const Problem& problem, std::span<const std::size_t> order, std::vector<Bytes> sizes,
                                   Counting counting, Bytes unit = 1);

}  // namespace snugfit::order
