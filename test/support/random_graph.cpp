#include "test/support/random_graph.h"

#include <algorithm>
#include <numeric>

namespace snugfit::test {
namespace {

void add_in_place(Operator& op, Random& random) {
  for (const std::size_t output : op.writes) {
    for (const std::size_t input : op.reads) {
      if (random.below(2) == 0) continue;
      op.in_place.push_back({output, input, random.below(3) == 0 ? random.below(3) : MayShare::kSameOffset});
    }
  }
}

}  // namespace

void give_graph(Problem& problem, std::size_t operators, GraphFeatures features, Random& random) {
  problem.lower.clear();
  problem.upper.clear();
  problem.gaps.clear();
  Graph& graph = problem.graph = {std::vector<Operator>(operators), {}};
  std::vector<std::size_t> written;
  const std::size_t turn = random.below(operators);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    (random.below(10) == 0 ? written : graph.operators[(buffer + turn) % operators].writes).push_back(buffer);
    if (random.below(8) == 0) graph.outputs.push_back(buffer);
  }
  for (std::size_t index = 0; index < operators; ++index) {
    Operator& op = graph.operators[index];
    for (int reads = random.below(4) == 0 ? 0 : 1 + random.below(features.most_reads); reads > 0 && !written.empty();
         --reads) {
      const std::size_t recent = random.below(2) == 0 ? written.size() : std::min<std::size_t>(written.size(), 3);
      op.reads.push_back(written[written.size() - 1 - random.below(recent)]);
    }
    if (index > 0 && random.below(8) == 0) op.after.push_back(random.below(index));
    op.stream = random.below(features.streams);
    if (features.in_place) add_in_place(op, random);
    written.insert(written.end(), op.writes.begin(), op.writes.end());
  }
}

std::vector<std::vector<std::size_t>> all_orders(const Graph& graph) {
  const auto needs = [&](std::size_t index, std::size_t other) {
    const std::vector<std::size_t>& reads = graph.operators[index].reads;
    return std::ranges::count(graph.operators[index].after, other) > 0 ||
           std::ranges::find_first_of(reads, graph.operators[other].writes) != reads.end();
  };
  std::vector<std::size_t> order(graph.operators.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::vector<std::size_t>> orders;
  do {
    bool can_run = true;
    for (auto at = order.begin(); can_run && at != order.end(); ++at) {
      can_run = std::none_of(at + 1, order.end(), [&](std::size_t later) { return needs(*at, later); });
    }
    if (can_run) orders.push_back(order);
  } while (std::ranges::next_permutation(order).found);
  return orders;
}

}  // namespace snugfit::test
