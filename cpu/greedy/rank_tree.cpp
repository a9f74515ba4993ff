#include "cpu/greedy/rank_tree.h"

#include <algorithm>

namespace snugfit {
namespace {

constexpr Index kFanOut = 16;  // children per node: a cache line of ranks

}  // namespace

RankTree::RankTree(const std::vector<Entry>& entries) {
  for (auto nodes = static_cast<Index>(entries.size());; nodes = (nodes + kFanOut - 1) / kFanOut) {
    const auto padded = static_cast<std::size_t>(round_up(nodes, kFanOut));
    const bool leaves = levels_.empty();
    Level& level = levels_.emplace_back();
    level.rank.assign(padded, kAbsent);
    level.earliest_last.assign(padded, Entry{}.last);
    if (!leaves) level.last_of_best = level.earliest_last;
    for (Index node = 0; node < nodes; ++node) {
      if (leaves) {
        level.rank[node] = entries[node].rank;
        level.earliest_last[node] = entries[node].last;
      } else {
        summarise(levels_.size() - 1, node);
      }
    }
    if (nodes <= 2 * kFanOut) break;
  }
}

// Returns whether the node changed.
bool RankTree::summarise(std::size_t level, Index node) {
  const Level& below = levels_[level - 1];
  const Index first_child = node * kFanOut;
  const Index* const ranks = &below.rank[first_child];
  const Section* const lasts = &below.earliest_last[first_child];
  Entry least;
  for (Index child = 0; child < kFanOut; ++child) {
    least.rank = std::min(least.rank, ranks[child]);
    least.last = std::min(least.last, lasts[child]);
  }
  ticks_ += 20;
  Level& own = levels_[level];
  if (least.rank == own.rank[node] && least.last == own.earliest_last[node]) return false;
  own.earliest_last[node] = least.last;
  if (least.rank != own.rank[node]) {
    const auto best_child = first_child + (std::find(ranks, ranks + kFanOut, least.rank) - ranks);
    own.rank[node] = least.rank;
    own.last_of_best[node] = (level == 1 ? below.earliest_last : below.last_of_best)[best_child];
  }
  return true;
}

void RankTree::set(Index block, Entry entry) {
  levels_[0].rank[block] = entry.rank;
  levels_[0].earliest_last[block] = entry.last;
  for (std::size_t level = 1; level < levels_.size() && summarise(level, block /= kFanOut);) ++level;
}

void RankTree::scan(std::size_t level, Index begin, Index end) {
  const Level& nodes = levels_[level];
  const Section* const lasts = (level == 0 ? nodes.earliest_last : nodes.last_of_best).data();
  const Index* const ranks = nodes.rank.data();
  const Section limit = limit_;
  Index best = best_;
  for (Index node = begin; node < end; ++node) best = std::min(best, ranks[node] | (lasts[node] > limit ? kAbsent : 0));
  best_ = best;
  ticks_ += 8 + end - begin;
  if (level == 0) return;
  for (Index node = begin; node < end; ++node) {
    if (ranks[node] < best_ && nodes.earliest_last[node] <= limit)
      scan(level - 1, node * kFanOut, (node + 1) * kFanOut);
  }
}

Index RankTree::best(Index begin, Index end, Section last) {
  limit_ = last;
  best_ = kAbsent;
  std::size_t level = 0;
  for (; end - begin > 2 * kFanOut; ++level) {
    const Index inner_begin = (begin + kFanOut - 1) / kFanOut;
    const Index inner_end = end / kFanOut;
    scan(level, begin, inner_begin * kFanOut);
    scan(level, inner_end * kFanOut, end);
    begin = inner_begin;
    end = inner_end;
  }
  scan(level, begin, end);
  return best_;
}

}  // namespace snugfit
