#include "solver/order/load_graph.h"

#include <numeric>

namespace snugfit::order {

void LoadGraph::link() {
  std::vector<std::pair<Index, Read>> all_reads;
  all_reads.reserve(readers.entries());
  for (Index hold = 0; hold < readers.rows(); ++hold) {
    for (const auto [step, release] : readers[hold]) all_reads.push_back({step, {hold, release}});
  }
  reads = {size(), all_reads};
  std::vector<std::pair<Index, Index>> edges;
  edges.reserve(successors.entries());
  for (Index step = 0; step < size(); ++step) {
    for (const Index next : successors[step]) edges.emplace_back(next, step);
  }
  predecessors = {size(), edges};
}

Lists<Index> successors_from(Index steps, const std::vector<std::pair<Index, Index>>& edges) {
  const Lists<Index> unsorted(steps, edges);
  Lists<Index> successors;
  std::vector<Index> row;
  for (Index step = 0; step < steps; ++step) {
    row.assign(unsorted[step].begin(), unsorted[step].end());
    std::ranges::sort(row);
    for (const Index next : std::span(row.begin(), std::unique(row.begin(), row.end()))) successors.add(next);
    successors.end_row();
  }
  return successors;
}

Order numbered_order(Index steps) {
  Order order(steps);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Index> positions_in(const Order& order) {
  std::vector<Index> positions(order.size());
  for (Index at = 0; at < std::ssize(order); ++at) positions[order[at]] = at;
  return positions;
}

Profile profile_of(const LoadGraph& graph, const Order& order) {
  Profile profile;
  profile.before.reserve(order.size());
  profile.load.reserve(order.size());
  std::vector<std::size_t> times_read(graph.holds.size());
  Bytes live = graph.start;
  for (const Index step : order) {
    Freed freed;
    for (const auto [hold, release] : graph.reads[step]) {
      if (++times_read[hold] == graph.readers[hold].size()) freed.add(release, graph.holds[hold].bytes);
    }
    profile.before.push_back(live);
    profile.load.push_back(live + graph.steps[step].rise(freed));
    live += graph.steps[step].change(freed);
  }
  return profile;
}

Summit summit_of(std::span<const Bytes> loads) {
  const Bytes highest = std::ranges::max(loads);
  return {highest, static_cast<Index>(std::ranges::count(loads, highest))};
}

LoadGraph window_of(const LoadGraph& graph, const Order& order, const std::vector<Index>& positions, Range range,
                    Bytes start) {
  LoadGraph window;
  window.start = start;
  std::vector<std::pair<Index, Index>> edges;
  std::vector<Index> holds;
  for (Index at = range.begin; at < range.end; ++at) {
    window.steps.push_back(graph.steps[order[at]]);
    for (const Read& read : graph.reads[order[at]]) holds.push_back(read.index);
    for (const Index next : graph.successors[order[at]]) {
      if (positions[next] < range.end) edges.emplace_back(at - range.begin, positions[next] - range.begin);
    }
  }
  window.successors = successors_from(range.size(), edges);
  std::ranges::sort(holds);
  std::vector<Read> inside;
  for (const Index hold : std::span(holds.begin(), std::unique(holds.begin(), holds.end()))) {
    const std::span<const Read> readers = graph.readers[hold];
    const auto is_later = [&](const Read& reader) { return positions[reader.index] >= range.end; };
    if (std::any_of(readers.rbegin(), readers.rend(), is_later)) continue;
    inside.clear();
    for (const auto [step, release] : readers) {
      if (positions[step] >= range.begin) inside.push_back({positions[step] - range.begin, release});
    }
    std::ranges::sort(inside, {}, &Read::index);
    for (const Read& reader : inside) window.readers.add(reader);
    window.readers.end_row();
    const auto [bytes, writer] = graph.holds[hold];
    const bool written_inside = writer != kNone && positions[writer] >= range.begin;
    window.holds.push_back({bytes, written_inside ? positions[writer] - range.begin : kNone});
  }
  window.link();
  return window;
}

std::vector<Index> splits_of(const LoadGraph& graph) {
  const Index steps = graph.size();
  // All paths pass a step if each later one has a predecessor no earlier, and each earlier one a successor no later.
  std::vector<bool> leads_to_all(steps);
  for (Index step = steps - 1, lowest = steps; step >= 0; --step) {
    leads_to_all[step] = lowest >= step;
    lowest = std::min(lowest, graph.predecessors[step].empty() ? -1 : graph.predecessors[step].back());
  }
  std::vector<Index> splits{0};
  for (Index step = 0, highest = 0; step < steps; ++step) {
    if (leads_to_all[step] && highest <= step) {
      if (splits.back() != step) splits.push_back(step);
      splits.push_back(step + 1);
    }
    highest = std::max(highest, graph.successors[step].empty() ? steps : graph.successors[step].front());
  }
  if (splits.back() != steps) splits.push_back(steps);
  return splits;
}

}  // namespace snugfit::order
