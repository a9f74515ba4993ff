// One exhaustive search shared among workers. Between rounds, idle workers take open subtrees from busy ones in a
// fixed order; within a round, each worker's subtree is a task that any oneTBB thread may steal. The subtrees
// cover the whole tree, so the capacity is refuted once every one of them is. This is work stealing, made
// deterministic by stealing only between rounds.
#pragma once

#include <deque>

#include "core/rules.h"
#include "solver/improver.h"
#include "solver/peak/dfs_context.h"

namespace snugfit {

class SubtreeTeam : public Improver {
 public:
  SubtreeTeam(DfsContext& context, const Rules& rules, std::uint64_t seed);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;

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

  DfsContext& context_;
  Rules rules_;
  bool may_restart_;
  std::uint64_t seed_;
  std::deque<Worker> workers_;
  Height capacity_ = -1;
  Ticks spent_ = 0;
  Ticks spent_before_this_tree_ = 0;
};

}  // namespace snugfit
