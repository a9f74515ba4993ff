#include "solver/order/pruning.h"

#include <limits>

namespace snugfit::order {
namespace {

// Knows of the paths that stay within a few steps, and of those that touch one longest path: the spine.
class Reach {
 public:
  static constexpr Index kNear = 64;

  explicit Reach(const LoadGraph& graph)
      : near_(graph.size()), joins_(graph.size(), std::numeric_limits<Index>::max()), leaves_(graph.size(), -1) {
    const Index steps = graph.size();
    std::vector<Index> depth(steps);
    for (Index step = 0; step < steps; ++step) {
      for (const Index earlier : graph.predecessors[step]) depth[step] = std::max(depth[step], depth[earlier] + 1);
    }
    std::vector<bool> on_spine(steps);
    for (auto step = static_cast<Index>(std::ranges::max_element(depth) - depth.begin());;) {
      on_spine[step] = true;
      if (depth[step] == 0) break;
      step = std::ranges::max(graph.predecessors[step], {}, [&](Index earlier) { return depth[earlier]; });
    }
    // Points of the spine: 2d before its step of depth d, and 2d + 1 after it.
    for (Index step = 0; step < steps; ++step) {
      for (const Index earlier : graph.predecessors[step])
        leaves_[step] = std::max(leaves_[step], leaves_[earlier] | 1);
      if (on_spine[step]) leaves_[step] = 2 * depth[step];
    }
    for (Index step = steps - 1; step >= 0; --step) {
      for (const Index next : graph.successors[step]) {
        joins_[step] = std::min(joins_[step], joins_[next] & ~1);
        if (next - step < kNear) near_[step] |= (near_[next] | 1) << (next - step);
      }
      if (on_spine[step]) joins_[step] = 2 * depth[step] + 1;
    }
  }

  // The first point of the spine that is sure to come after the step, and the last that is sure to come before it.
  [[nodiscard]] Index joins(Index step) const { return joins_[step]; }
  [[nodiscard]] Index leaves(Index step) const { return leaves_[step]; }
  [[nodiscard]] bool nearby(Index from, Index to) const { return (near_[from] >> (to - from) & 1) != 0; }

 private:
  std::vector<std::uint64_t> near_;  // bit i: it reaches the step i further on
  std::vector<Index> joins_;
  std::vector<Index> leaves_;
};

Lists<Index> needed_successors(const LoadGraph& graph, const Reach& reach) {
  Lists<Index> needed;
  for (Index step = 0; step < graph.size(); ++step) {
    const std::span<const Index> row = graph.successors[step];
    Index first_join = std::numeric_limits<Index>::max();
    for (auto next = row.begin(); next != row.end(); ++next) {
      bool implied = first_join <= reach.leaves(*next);
      for (auto other = next; !implied && other != row.begin() && *next - other[-1] < Reach::kNear; --other) {
        implied = reach.nearby(other[-1], *next);
      }
      if (!implied) needed.add(*next);
      first_join = std::min(first_join, reach.joins(*next));
    }
    needed.end_row();
  }
  return needed;
}

Lists<Read> possibly_last_readers(const LoadGraph& graph, const Reach& reach) {
  Lists<Read> possible;
  for (Index hold = 0; hold < graph.readers.rows(); ++hold) {
    const std::span<const Read> row = graph.readers[hold];
    Index last_leave = -1;
    for (const Read& reader : row) last_leave = std::max(last_leave, reach.leaves(reader.index));
    for (auto reader = row.begin(); reader != row.end(); ++reader) {
      bool followed = reach.joins(reader->index) <= last_leave;
      for (auto other = reader + 1; !followed && other != row.end() && other->index - reader->index < Reach::kNear;) {
        followed = reach.nearby(reader->index, other++->index);
      }
      if (!followed) possible.add(*reader);
    }
    possible.end_row();
  }
  return possible;
}

}  // namespace

void prune(LoadGraph& graph) {
  const Reach reach(graph);
  graph.successors = needed_successors(graph, reach);
  graph.readers = possibly_last_readers(graph, reach);
  graph.link();
}

}  // namespace snugfit::order
