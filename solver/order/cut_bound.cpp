#include "solver/order/cut_bound.h"

#include "core/util/max_flow.h"

namespace snugfit::order {
namespace {

using Node = MaxFlow::Node;

constexpr Node kRunBefore = 0;
constexpr Node kRunAfter = 1;

// By step. Those on which the pivot depends share one node, and it shares another with those that depend on it.
std::vector<Node> nodes_of(const LoadGraph& graph, Index pivot, MaxFlow& network) {
  std::vector<Node> nodes(graph.size(), kNone);
  nodes[pivot] = kRunAfter;
  for (Index step = pivot; step >= 0; --step) {
    if (nodes[step] == kNone) continue;
    for (const Index earlier : graph.predecessors[step]) nodes[earlier] = kRunBefore;
  }
  for (Index step = pivot; step < graph.size(); ++step) {
    if (nodes[step] == kNone) continue;
    for (const Index next : graph.successors[step]) nodes[next] = kRunAfter;
  }
  for (Node& node : nodes) {
    if (node == kNone) node = network.add_node();
  }
  return nodes;
}

// No step is on the side of those that have run unless its predecessors are.
void add_precedences(const LoadGraph& graph, const std::vector<Node>& nodes, MaxFlow& network) {
  for (Index step = 0; step < graph.size(); ++step) {
    for (const Index earlier : graph.predecessors[step]) {
      if (nodes[step] > kRunAfter && nodes[earlier] > kRunAfter) {
        network.add_edge(nodes[step], nodes[earlier], MaxFlow::kUnbounded);
      }
    }
  }
}

// A node that has run only if all of these have. None of them is kRunBefore.
Node node_for_all(const std::vector<Node>& nodes, MaxFlow& network) {
  if (nodes.empty()) return kRunBefore;
  if (const Node lowest = std::ranges::min(nodes); lowest == kRunAfter || nodes.size() == 1) return lowest;
  const Node all = network.add_node();
  for (const Node node : nodes) network.add_edge(all, node, MaxFlow::kUnbounded);
  return all;
}

// The pivot does not count as a reader of the holds that it releases at `first_free` or sooner.
Cut least_live(const LoadGraph& graph, Index pivot, Release first_free, Ticks effort, const Interrupt& interrupt) {
  MaxFlow network(2);
  const std::vector<Node> nodes = nodes_of(graph, pivot, network);
  Bytes certain = 0;
  const auto add_cost = [&](Node written, Node unread, Bytes bytes) {
    if (written == kRunAfter || unread == kRunBefore || bytes == 0) return;
    if (written == kRunBefore && unread == kRunAfter) {
      certain += bytes;
    } else {
      network.add_edge(written, unread, bytes);
    }
  };
  Bytes lasting_inputs = graph.start;
  std::vector<Bytes> lasting(graph.size());
  std::ranges::transform(graph.steps, lasting.begin(), &Step::kept);
  std::vector<Node> open;
  for (Index hold = 0; hold < graph.readers.rows(); ++hold) {
    const auto [bytes, writer] = graph.holds[hold];
    (writer == kNone ? lasting_inputs : lasting[writer]) -= bytes;
    open.clear();
    for (const auto [step, release] : graph.readers[hold]) {
      if (nodes[step] != kRunBefore && (step != pivot || release < first_free)) open.push_back(nodes[step]);
    }
    const Node unread = node_for_all(open, network);
    add_cost(writer == kNone ? kRunBefore : nodes[writer], unread, bytes);
  }
  for (Index step = 0; step < graph.size(); ++step) add_cost(nodes[step], kRunAfter, lasting[step]);
  add_precedences(graph, nodes, network);
  const bool solved = network.solve(kRunBefore, kRunAfter, effort, interrupt);
  Cut cut{lasting_inputs + certain + network.flow(), {}, network.ticks() + 2 * graph.pass()};
  if (!solved) return cut;
  cut.order = numbered_order(graph.size());
  const auto side = [&](Index step) { return step == pivot ? 1 : network.on_source_side(nodes[step]) ? 0 : 2; };
  std::ranges::stable_sort(cut.order, {}, side);
  return cut;
}

}  // namespace

// The load is the larger of two figures: with all that may be shared in place freed, and with the overlap at its limit.
Cut cut_through(const LoadGraph& graph, Index step, Ticks effort, const Interrupt& interrupt) {
  Cut cut = least_live(graph, step, Release::kInPlace, effort, interrupt);
  Freed most;
  for (const auto [hold, release] : graph.reads[step]) most.add(release, graph.holds[hold].bytes);
  if (most.in_place > graph.steps[step].overlap) {
    Cut limited = least_live(graph, step, Release::kBefore, effort, interrupt);
    limited.load -= graph.steps[step].overlap;
    cut.ticks = limited.ticks += cut.ticks;
    if (limited.load > cut.load) cut = std::move(limited);
  }
  cut.load += graph.steps[step].hill;
  return cut;
}

}  // namespace snugfit::order
