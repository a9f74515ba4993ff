// Finds the best-ranked block among those that lie inside a range of sections.
#pragma once

#include <limits>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"

namespace snugfit {

// Blocks are in order of first section, so those that start in a range are adjacent. Each node of a wide tree over
// them knows its best block and its earliest end, which together rule out most nodes unopened.
class RankTree {
 public:
  static constexpr Index kAbsent = std::numeric_limits<Index>::max();

  struct Entry {
    Index rank = kAbsent;
    Section last = std::numeric_limits<Section>::max();
  };

  explicit RankTree(const std::vector<Entry>& entries);

  // The least rank among the blocks [begin, end) that end by `last`, or kAbsent.
  [[nodiscard]] Index best(Index begin, Index end, Section last);
  void set(Index block, Entry entry);

  [[nodiscard]] Ticks ticks() const { return ticks_; }

 private:
  struct Level {
    std::vector<Index> rank;
    std::vector<Section> earliest_last;
    std::vector<Section> last_of_best;  // empty at the leaves
  };

  bool summarise(std::size_t level, Index node);
  void scan(std::size_t level, Index begin, Index end);

  std::vector<Level> levels_;
  Section limit_ = 0;
  Index best_ = 0;
  Ticks ticks_ = 0;
};

}  // namespace snugfit
