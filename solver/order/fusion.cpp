#include "solver/order/fusion.h"

#include "solver/order/pruning.h"

namespace snugfit::order {
namespace {

constexpr int kPassesPerSweep = 5;   // its effort
constexpr int kLeastGainParts = 64;  // sweeps go on while two of them fuse more than one step in this many

// What the step frees in any order, or in the best case.
Freed freed_by(const LoadGraph& graph, Index step, bool surely) {
  Freed freed;
  for (const auto [hold, release] : graph.reads[step]) {
    if (!surely || graph.readers[hold].size() == 1) freed.add(release, graph.holds[hold].bytes);
  }
  return freed;
}

// The anchor that all of these have, if there is one.
Index common_anchor(std::span<const Index> steps, const std::vector<Index>& anchors) {
  const auto is_common = [&](Index step) { return anchors[step] == anchors[steps[0]]; };
  return !steps.empty() && std::ranges::all_of(steps, is_common) ? anchors[steps[0]] : kNone;
}

// By step: the one that it is fused behind, or itself.
std::vector<Index> anchors_of_followers(const LoadGraph& graph) {
  std::vector<Index> anchors = numbered_order(graph.size());
  std::vector<Bytes> least_drop(graph.size());  // from an anchor's load to the bytes live after its followers
  for (Index step = 0; step < graph.size(); ++step) {
    const Freed freed = freed_by(graph, step, true);
    const Bytes rise = graph.steps[step].rise(freed);
    const Bytes change = graph.steps[step].change(freed);
    const Index anchor = common_anchor(graph.predecessors[step], anchors);
    if (anchor != kNone && change <= 0 && rise <= least_drop[anchor]) {
      anchors[step] = anchor;
      least_drop[anchor] -= change;
    } else {
      least_drop[step] = rise - change;
    }
  }
  return anchors;
}

// By step: the one that it is fused ahead of, or itself.
std::vector<Index> anchors_of_leaders(const LoadGraph& graph) {
  std::vector<Index> anchors = numbered_order(graph.size());
  std::vector<Bytes> least_rise(graph.size());  // from the bytes live before an anchor's leaders to its load
  for (Index step = graph.size() - 1; step >= 0; --step) {
    const Freed freed = freed_by(graph, step, false);
    const Bytes rise = graph.steps[step].rise(freed);
    const Bytes change = graph.steps[step].change(freed);
    const Index anchor = common_anchor(graph.successors[step], anchors);
    if (anchor != kNone && change >= 0 && rise - change <= least_rise[anchor]) {
      anchors[step] = anchor;
      least_rise[anchor] += change;
    } else {
      least_rise[step] = rise;
    }
  }
  return anchors;
}

// Restates the holds for the fused steps. One that is written and read within a single step is folded into that.
void fuse_holds(const LoadGraph& graph, const std::vector<Index>& anchors, const std::vector<Index>& fused_of,
                LoadGraph& fused) {
  std::vector<Read> readers;
  for (Index hold = 0; hold < graph.readers.rows(); ++hold) {
    readers.clear();
    for (const auto [step, release] : graph.readers[hold]) {
      const Index anchor = anchors[step];
      readers.push_back({fused_of[step], step == anchor  ? release
                                         : step < anchor ? Release::kBefore
                                                         : Release::kAfter});
    }
    // Of several members that read it, the one that releases it latest counts.
    std::ranges::sort(readers, {}, [](const Read& read) { return std::pair(read.index, read.release); });
    readers.erase(std::ranges::unique(readers, {}, &Read::index).begin(), readers.end());
    const Bytes bytes = graph.holds[hold].bytes;
    const Index writer = graph.holds[hold].writer == kNone ? kNone : fused_of[graph.holds[hold].writer];
    if (readers.size() == 1 && readers[0].index == writer) {
      Step& step = fused.steps[writer];
      const Bytes shared = readers[0].release == Release::kInPlace ? std::min(step.overlap, bytes) : 0;
      step.hill -= readers[0].release == Release::kBefore ? bytes : shared;
      step.overlap -= shared;
      step.kept -= bytes;
      continue;
    }
    fused.holds.push_back({bytes, writer});
    for (const Read& reader : readers) {
      if (reader.index != writer) fused.readers.add(reader);
    }
    fused.readers.end_row();
  }
}

}  // namespace

Fusion::Fusion(const LoadGraph& graph, Ticks effort, const Interrupt& interrupt)
    : graph_(graph), anchor_(numbered_order(graph.size())) {
  for (const Index step : anchor_) {
    members_.add(step);
    members_.end_row();
  }
  while (ticks_ < effort && !interrupt.due()) {
    const Index before = graph_.size();
    ticks_ += 3 * kPassesPerSweep * graph_.pass();
    prune(graph_);
    fuse(anchors_of_leaders(graph_));
    fuse(anchors_of_followers(graph_));
    if (before - graph_.size() <= before / kLeastGainParts) break;
  }
}

void Fusion::fuse(const std::vector<Index>& anchors) {
  LoadGraph fused;
  fused.start = graph_.start;
  std::vector<Index> fused_of(graph_.size());
  std::vector<Index> first_anchors;
  for (Index step = 0; step < graph_.size(); ++step) {
    if (anchors[step] != step) continue;
    fused_of[step] = fused.size();
    fused.steps.push_back(graph_.steps[step]);
    first_anchors.push_back(anchor_[step]);
  }
  if (fused.size() == graph_.size()) return;
  std::vector<std::pair<Index, Index>> members;
  for (Index step = 0; step < graph_.size(); ++step) {
    const Index into = fused_of[step] = fused_of[anchors[step]];
    for (const Index member : members_[step]) members.emplace_back(into, member);
    if (step != anchors[step]) fused.steps[into].kept += graph_.steps[step].kept;
    if (step < anchors[step]) fused.steps[into].hill += graph_.steps[step].kept;
  }
  std::vector<std::pair<Index, Index>> edges;
  for (Index step = 0; step < graph_.size(); ++step) {
    for (const Index next : graph_.successors[step]) {
      if (fused_of[step] != fused_of[next]) edges.emplace_back(fused_of[step], fused_of[next]);
    }
  }
  fused.successors = successors_from(fused.size(), edges);
  fuse_holds(graph_, anchors, fused_of, fused);
  fused.link();
  graph_ = std::move(fused);
  members_ = {graph_.size(), members};
  anchor_ = std::move(first_anchors);
}

Order Fusion::fused(const Order& order) const {
  std::vector<Index> anchored(order.size(), kNone);
  for (Index step = 0; step < graph_.size(); ++step) anchored[anchor_[step]] = step;
  Order fused_order;
  for (const Index step : order) {
    if (anchored[step] != kNone) fused_order.push_back(anchored[step]);
  }
  return fused_order;
}

Order Fusion::unfused(const Order& order) const {
  Order steps;
  for (const Index step : order) steps.insert(steps.end(), members_[step].begin(), members_[step].end());
  return steps;
}

}  // namespace snugfit::order
