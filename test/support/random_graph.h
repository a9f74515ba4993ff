// Small random graphs, and all their orders.
#pragma once

#include <vector>

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit::test {

struct GraphFeatures {
  bool in_place = false;
  int streams = 1;
  int most_reads = 2;
};

// Replaces the problem's lifetimes by a graph over its buffers, with inputs, outputs, unused buffers and `after`.
void give_graph(Problem& problem, std::size_t operators, GraphFeatures features, Random& random);

// Those that respect the data and `after`, by trying every permutation.
[[nodiscard]] std::vector<std::vector<std::size_t>> all_orders(const Graph& graph);

}  // namespace snugfit::test
