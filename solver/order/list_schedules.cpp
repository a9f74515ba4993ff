#include "solver/order/list_schedules.h"

#include <queue>

#include "solver/order/frontier.h"

namespace snugfit::order {
namespace {

// Runs the ready step with the least key. A step may be queued again, with a lower one.
template <class Key>
Order by_least_key(const LoadGraph& graph, Key key) {
  using Entry = std::pair<Bytes, Index>;
  Frontier frontier(graph);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto enqueue = [&](Index step) { queue.emplace(key(frontier, step), step); };
  for (Index step = 0; step < graph.size(); ++step) {
    if (frontier.is_ready(step)) enqueue(step);
  }
  while (!queue.empty()) {
    const Index step = queue.top().second;
    queue.pop();
    if (frontier.is_ready(step)) frontier.run(step, enqueue);
  }
  return frontier.done();
}

}  // namespace

Order least_memory_first(const LoadGraph& graph) {
  return by_least_key(graph, [](const Frontier& frontier, Index step) { return frontier.change_of(step); });
}

Order breadth_first(const LoadGraph& graph) {
  return by_least_key(graph, [](const Frontier& frontier, Index /*step*/) { return std::ssize(frontier.done()); });
}

Order depth_first(const LoadGraph& graph) {
  Order order;
  std::vector<std::size_t> visited(
      graph.size());  // by step: how many of its predecessors, and one more once it has run
  std::vector<Index> path;
  for (Index last = 0; last < graph.size(); ++last) {
    if (graph.successors[last].empty()) path.push_back(last);
    while (!path.empty()) {
      const Index step = path.back();
      const std::span<const Index> earlier = graph.predecessors[step];
      if (visited[step] < earlier.size()) {
        path.push_back(earlier[visited[step]++]);
        continue;
      }
      if (visited[step] == earlier.size()) order.push_back(step);
      visited[step] = earlier.size() + 1;
      path.pop_back();
    }
  }
  return order;
}

}  // namespace snugfit::order
