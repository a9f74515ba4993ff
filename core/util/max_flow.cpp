#include "core/util/max_flow.h"

#include <algorithm>
#include <numeric>

namespace snugfit {

void MaxFlow::reset(Node nodes) {
  nodes_ = nodes;
  edges_.clear();
  flow_ = 0;
  steps_ = 0;
}

void MaxFlow::build_arcs() {
  first_arc_.assign(nodes_ + 1, 0);
  for (const Edge& edge : edges_) {
    ++first_arc_[edge.from + 1];
    ++first_arc_[edge.to + 1];
  }
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
  next_arc_ = first_arc_;
  arcs_.resize(2 * edges_.size());
  for (const Edge& edge : edges_) {
    const std::int32_t forward = next_arc_[edge.from]++;
    const std::int32_t backward = next_arc_[edge.to]++;
    arcs_[forward] = {edge.to, backward, edge.capacity};
    arcs_[backward] = {edge.from, forward, 0};
  }
  steps_ += nodes_ + std::ssize(arcs_);
}

// Distances from the source through arcs with room. Nodes beyond the sink get theirs too, which lets one phase fill
// paths of many lengths.
bool MaxFlow::find_levels(Node source, Node sink) {
  level_.assign(nodes_, kUnreached);
  level_[source] = 0;
  queue_.assign(1, source);
  for (std::size_t at = 0; at < queue_.size(); ++at) {
    const Node node = queue_[at];
    next_arc_[node] = first_arc_[node];
    if (node == sink) continue;
    steps_ += 1 + first_arc_[node + 1] - first_arc_[node];
    for (std::int32_t arc = first_arc_[node]; arc < first_arc_[node + 1]; ++arc) {
      const Node to = arcs_[arc].to;
      if (arcs_[arc].room == 0 || level_[to] != kUnreached) continue;
      level_[to] = level_[node] + 1;
      queue_.push_back(to);
    }
  }
  steps_ += nodes_ / 16;
  return level_[sink] != kUnreached;
}

bool MaxFlow::push_along_levels(Node source, Node sink, Ticks most) {
  path_.clear();
  while (ticks() < most) {
    const Node node = path_.empty() ? source : arcs_[path_.back()].to;
    if (node == sink) {
      const auto narrowest = std::ranges::min_element(path_, {}, [&](std::int32_t arc) { return arcs_[arc].room; });
      const Amount amount = arcs_[*narrowest].room;
      for (const std::int32_t arc : path_) {
        arcs_[arc].room -= amount;
        arcs_[arcs_[arc].reverse].room += amount;
      }
      flow_ += amount;
      steps_ += std::ssize(path_);
      path_.erase(narrowest, path_.end());
      continue;
    }
    std::int32_t& arc = next_arc_[node];
    const auto leads_on = [&](const Arc& next) {
      return next.room > 0 && (next.to == sink || level_[next.to] == level_[node] + 1);
    };
    for (++steps_; arc < first_arc_[node + 1] && !leads_on(arcs_[arc]); ++arc) ++steps_;
    if (arc < first_arc_[node + 1]) {
      path_.push_back(arc);
    } else if (path_.empty()) {
      return true;
    } else {
      level_[node] = kUnreached;
      path_.pop_back();
    }
  }
  return false;
}

bool MaxFlow::solve(Node source, Node sink, Ticks most, const Interrupt& interrupt) {
  build_arcs();
  while (find_levels(source, sink)) {
    if (interrupt.due() || !push_along_levels(source, sink, most)) return false;
  }
  return true;
}

}  // namespace snugfit
