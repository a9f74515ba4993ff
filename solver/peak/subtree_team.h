// One exhaustive search shared among workers. Between rounds, idle workers take open subtrees from busy ones in a
// fixed order; within a round, each worker's subtree is a task that any oneTBB thread may steal.
#pragma once

#include <deque>

#include "core/rules.h"
#include "cpu/dfs/valley_search.h"
#include "solver/improver.h"
#include "solver/peak/ladder.h"

namespace snugfit {

class SubtreeTeam : public Improver {
 public:
  // The team orders its search by what `teacher` has learned, and the two share what they refute.
  SubtreeTeam(LazySearchSpace& space, const Rules& rules, std::uint64_t seed, Ladder& teacher);

  Ticks improve(Standing& standing, const Turn& turn) override;

 private:
  struct Worker {
    Worker(const SearchSpace& space, const Rules& rules, std::uint64_t seed, const Nogoods& known)
        : search(space, rules, seed, known) {}
    ValleySearch search;
    std::optional<Subtree> next;  // to be started in the coming round
    bool busy = false;
  };

  void begin(Height capacity);
  void share_subtrees();

  LazySearchSpace& space_;
  Rules rules_;
  bool may_restart_;
  std::uint64_t seed_;
  Ladder& teacher_;
  std::deque<Worker> workers_;
  Height capacity_ = -1;
  Ticks spent_ = 0;
  Ticks spent_before_this_tree_ = 0;
};

}  // namespace snugfit
