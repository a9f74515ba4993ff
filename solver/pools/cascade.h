// The heuristic for choosing pools: fills each pool, and passes what it evicts on to its next choice, until all stay.
//
// It ends because a group only ever moves down its list. Each choice that it makes is solved and judged like any other.
// All that it proves is what the pools must evict of the groups that prefer them.
//
// Where the last pools overflow, a plan of the stacked pools becomes an anchor. An anchored cascade passes no group on
// beyond its pool in that plan, so it always fits.
#pragma once

#include <memory>

#include "solver/pools/flexible_state.h"
#include "solver/pools/pool_filler.h"
#include "solver/pools/stacked_pools.h"

namespace snugfit {

class Cascades {
 public:
  // `whole` is the budget of the whole solve: only an interrupt of that abandons a cascade, and then only if there is
  // an incumbent.
  Cascades(FlexibleState& state, Budget& whole);

  // Runs the cascades that suit the leading term. Each call varies them.
  void run(Budget& budget);

 private:
  // Kept for as long as the pool is given the same buffers.
  struct Filler {
    PoolContents contents;
    Bytes capacity = 0;
    std::unique_ptr<PoolFiller> filler;
  };
  struct Course {
    std::vector<Filler> fillers;  // by pool
    std::optional<StackedPlan> anchor{};
  };

  [[nodiscard]] bool abandoned() { return state_.incumbent() && whole_.interrupted(); }
  void find_anchor();
  [[nodiscard]] std::optional<Bytes> room_after(PoolIndex pool, const Ranks& ranks) const;
  std::vector<Bytes> fill(Course& course, PoolIndex pool, const Ranks& ranks, const PoolContents& contents,
                          Bytes capacity, Budget& budget);
  bool cascade(Course& course, Ranks ranks, std::optional<Bytes> limit, Budget budget);
  bool judge(const Ranks& ranks, std::span<const Bytes> offsets, Budget& budget);

  FlexibleState& state_;
  const Assignments& assignments_;
  const Problem& problem_;
  const FlexibleGroups& groups_;
  Budget& whole_;
  Course free_;
  Course anchored_;
  bool free_course_fits_ = false;
  int turn_ = 0;
};

}  // namespace snugfit
