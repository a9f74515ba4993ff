// A portfolio of restarting depth-first searches, each with a branching order of its own, at capacities between the
// goal and the incumbent's peak. A search that runs out of branches has proved that its capacity is too low, unless
// shapes interlock: then the canonical plans that it tries are not all that matter.
//
// Restarting a randomised search cuts off its heavy tail of long runs, as Gomes, Selman and Kautz showed (1998).
#pragma once

#include <deque>

#include "core/rules.h"
#include "core/util/integer_math.h"
#include "solver/improver.h"
#include "solver/peak/dfs_context.h"

namespace snugfit {

class Ladder : public Improver {
 public:
  Ladder(DfsContext& context, const Rules& rules, std::uint64_t seed);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;

 private:
  struct Worker {
    Worker(const SearchSpace& space, const Rules& rules, std::uint64_t seed, const Nogoods& known)
        : search(space, rules, seed, known) {}
    ValleySearch search;
    bool started = false;
    Ticks patient_until = 0;
  };

  [[nodiscard]] Height pick_capacity(int slot, const Incumbent& incumbent, const Turn& turn);

  DfsContext& context_;
  Rules rules_;
  Random random_;
  std::deque<Worker> workers_;
  Ticks spent_ = 0;
};

}  // namespace snugfit
