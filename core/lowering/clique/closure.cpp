#include "core/lowering/clique/closure.h"

#include <algorithm>
#include <limits>

#include "core/util/max_flow.h"
#include "core/util/sort.h"

namespace snugfit::clique {
namespace {

constexpr Index kBlock = 32;  // windows begin and end at multiples of this
constexpr Index kLeastStride = 4 * kBlock;
constexpr std::size_t kMostLinks = 10'000'000;  // in one window, which bounds the memory
constexpr Ticks kTicksPerComparison = 5;
constexpr Ticks kTicksPerNewLink = 20;

// A closure whose first missing point is in the stride at its start has no point past its end.
struct Window {
  Index begin;
  Index end;
  Bytes before;   // the weight of all the points before it
  Bytes highest;  // of the weights of the prefixes that end in it
};

// For each block, the least entries of all the points from there on.
Points floors_of(const Points& points) {
  const Index blocks = (points.size() + kBlock - 1) / kBlock;
  Points floors{points.streams, std::vector<Time>(blocks * points.streams), std::vector<Bytes>(blocks)};
  std::vector<Time> least(points.streams, std::numeric_limits<Time>::max());
  for (Index point = points.size(); point-- > 0;) {
    std::ranges::transform(least, points[point], least.begin(), std::ranges::min);
    if (point % kBlock == 0) std::ranges::copy(least, &floors.entries[point / kBlock * points.streams]);
  }
  return floors;
}

std::vector<Window> windows_of(const Points& points) {
  const Points floors = floors_of(points);
  std::vector<Time> greatest(points.streams, std::numeric_limits<Time>::min());
  std::vector<Window> windows;
  Window window{};
  Bytes weight = 0;
  Index clear = 0;  // the first block from which on every point is above all the points so far
  for (Index point = 0; point < points.size();) {
    std::ranges::transform(greatest, points[point], greatest.begin(), std::ranges::max);
    weight += points.weights[point++];
    window.highest = std::max(window.highest, weight);
    if (point % kBlock != 0 && point < points.size()) continue;
    while (clear < floors.size() && !at_most(greatest, floors[clear])) ++clear;
    window.end = std::clamp(clear * kBlock, point, points.size());
    if (point < points.size() && point - window.begin < std::max(kLeastStride, 2 * (window.end - point))) continue;
    windows.push_back(window);
    window = {point, point, weight, weight};
  }
  return windows;
}

class WindowCut {
 public:
  WindowCut(const Points& points, Meter& meter) : points_(points), meter_(meter) {}

  // Returns false if the effort ran out.
  bool improve(const Window& window, Closure& best) {
    begin_ = window.begin;
    nodes_.assign(window.end - window.begin, {});
    if (!cover_by_chains() || !link_chains()) return false;
    const Bytes most = build_network();
    if (window.before + most <= best.weight) return true;
    const bool finished = flow_.solve(kSource, kSink, meter_.left, meter_.interrupt);
    meter_.left -= flow_.ticks();
    if (!finished || window.before + most - flow_.flow() <= best.weight) return finished;
    best.weight = window.before + most - flow_.flow();
    best.prefix = window.begin;
    best.next.clear();
    for (const Node& node : nodes_) best.next.push_back(flow_.on_source_side(node.vertex));
    return true;
  }

 private:
  static constexpr MaxFlow::Node kSource = 0;
  static constexpr MaxFlow::Node kSink = 1;

  // A point of the window.
  struct Node {
    bool needs = false;   // a point of another chain
    bool needed = false;  // by a point of another chain
    MaxFlow::Node vertex = 0;
  };
  // Neighbours in a chain that some heaviest closure takes or leaves together.
  struct Run {
    std::size_t first;  // a place in the chain
    Bytes weight;
    bool needs;
    bool needed;
  };

  [[nodiscard]] bool below(Index node, Index other) const {
    return at_most(points_[begin_ + node], points_[begin_ + other]);
  }

  // Each point follows the latest that it can, which keeps a stream's points together.
  bool cover_by_chains() {
    chains_.clear();
    for (Index node = 0; node < std::ssize(nodes_); ++node) {
      const auto chain = std::ranges::find_if(chains_, [&](const auto& each) { return below(each.back(), node); });
      if (!meter_.spend(chain - chains_.begin() + 2, kTicksPerComparison)) return false;
      if (chain == chains_.end()) {
        chains_.insert(chains_.begin(), {node});
      } else {
        chain->push_back(node);
        std::rotate(chains_.begin(), chain, chain + 1);
      }
    }
    return true;
  }

  bool link_chains() {
    links_.clear();
    for (const std::vector<Index>& from : chains_) {
      for (const std::vector<Index>& to : chains_) {
        if (&from == &to) continue;
        const std::size_t known = links_.size();
        link(from, to);
        meter_.spend(links_.size() - known, kTicksPerNewLink);
        if (!meter_.spend(from.size() + to.size(), kTicksPerComparison) || links_.size() > kMostLinks) return false;
      }
    }
    return true;
  }

  // Each point of `to` needs the last point of `from` that is below it, unless an earlier one needs that already.
  void link(const std::vector<Index>& from, const std::vector<Index>& to) {
    auto next = from.begin();
    for (const Index node : to) {
      const auto known = next;
      while (next != from.end() && *next < node && below(*next, node)) ++next;
      if (next == known) continue;
      links_.emplace_back(node, next[-1]);
      nodes_[node].needs = nodes_[next[-1]].needed = true;
    }
  }

  // Returns the sum of the positive weights.
  Bytes build_network() {
    flow_.reset(2);
    Bytes most = 0;
    for (const std::vector<Index>& chain : chains_) {
      join_runs(chain);
      for (std::size_t run = 0; run < runs_.size(); ++run) {
        const MaxFlow::Node vertex = flow_.add_node();
        const std::size_t end = run + 1 < runs_.size() ? runs_[run + 1].first : chain.size();
        for (std::size_t at = runs_[run].first; at < end; ++at) nodes_[chain[at]].vertex = vertex;
        if (run > 0) flow_.add_edge(vertex, vertex - 1, MaxFlow::kUnbounded);
        const Bytes weight = runs_[run].weight;
        if (weight > 0) flow_.add_edge(kSource, vertex, weight);
        if (weight < 0) flow_.add_edge(vertex, kSink, -weight);
        most += std::max<Bytes>(weight, 0);
      }
    }
    for (const auto& [node, needed] : links_)
      flow_.add_edge(nodes_[node].vertex, nodes_[needed].vertex, MaxFlow::kUnbounded);
    return most;
  }

  // A gain that needs only its predecessor is taken with it. A loss that only its successor needs is taken only with
  // it.
  void join_runs(const std::vector<Index>& chain) {
    runs_.clear();
    for (std::size_t at = 0; at < chain.size(); ++at) {
      const Node& node = nodes_[chain[at]];
      Run run{at, points_.weights[begin_ + chain[at]], node.needs, node.needed};
      for (; !runs_.empty(); runs_.pop_back()) {
        const Run& last = runs_.back();
        if ((run.weight < 0 || run.needs) && (last.weight > 0 || last.needed)) break;
        run = {last.first, last.weight + run.weight, last.needs || run.needs, last.needed || run.needed};
      }
      runs_.push_back(run);
    }
  }

  const Points& points_;
  Meter& meter_;
  Index begin_ = 0;
  std::vector<Node> nodes_;
  std::vector<std::vector<Index>> chains_;  // the latest to grow first
  std::vector<std::pair<Index, Index>> links_;
  std::vector<Run> runs_;
  MaxFlow flow_;
};

}  // namespace

Closure heaviest_closure(const Points& points, Meter& meter) {
  std::vector<Window> windows = windows_of(points);
  sort_by(windows, [](const Window& window) { return -window.highest; });
  WindowCut cut(points, meter);
  Closure best;
  for (const Window& window : windows) best.heaviest = meter.left > 0 && cut.improve(window, best) && best.heaviest;
  return best;
}

}  // namespace snugfit::clique
