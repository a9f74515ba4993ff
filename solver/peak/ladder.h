// Restarting searches, each learning on its own, at capacities between the goal and the best peak so far.
#pragma once

#include <deque>

#include "core/rules.h"
#include "core/util/integer_math.h"
#include "cpu/dfs/valley_search.h"
#include "solver/improver.h"

namespace snugfit {

class Ladder : public Improver {
 public:
  Ladder(LazySearchSpace& space, const Rules& rules, std::uint64_t seed);

  Ticks improve(Standing& standing, const Turn& turn) override;

  // What the most experienced search has learned, or null if none has run.
  [[nodiscard]] const Guide* guide() const { return learners_.empty() ? nullptr : &learners_.front().search.guide(); }
  [[nodiscard]] Nogoods& refuted() { return refuted_; }

 private:
  struct Learner {
    Learner(const SearchSpace& space, const Rules& rules, std::uint64_t seed, const Nogoods& known)
        : search(space, rules, seed, known) {}
    ValleySearch search;
    bool started = false;
    Ticks patient_until = 0;
  };

  [[nodiscard]] Height pick_capacity(int slot, const Standing& standing, const Turn& turn);

  LazySearchSpace& space_;
  Rules rules_;
  Random random_;
  Nogoods refuted_;
  std::deque<Learner> learners_;
  Ticks spent_ = 0;
};

}  // namespace snugfit
