// Most graphs are tight in a few places only. This takes the blocks that are live there, the *crux*, searches them
// exactly, and places the rest around them by first fit. Where that overflows, the crux grows (see nucleus.h).
//
// The crux is a relaxation, so its lower bound holds for the whole. Growing a relaxation by what its solution violates
// is the idea of constraint generation.
#pragma once

#include <memory>
#include <vector>

#include "core/rules.h"
#include "core/util/integer_math.h"
#include "partition/extract.h"
#include "solver/improver.h"
#include "solver/peak/ladder.h"
#include "solver/peak/nucleus.h"

namespace snugfit {

class Crux : public Improver {
 public:
  Crux(const Instance& instance, const Rules& rules, std::uint64_t seed);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  [[nodiscard]] int promise(int peak_gain) const override;
  [[nodiscard]] bool exhausted() const override { return exhausted_; }

 private:
  struct Attempt {
    Attempt(Subinstance blocks, const Rules& rules, std::uint64_t seed)
        : crux(std::move(blocks)), context(crux.instance), ladder(context, rules, seed) {}
    Subinstance crux;
    DfsContext context;
    Ladder ladder;
    Incumbent incumbent;
    Ticks spent = 0;
    Ticks patience = 0;
  };

  void start_from_the_tightest(Height goal);
  Height stack_the_widest(std::vector<Index>& members);
  Ticks gather_crux(Height peak);
  Ticks complete(Incumbent& incumbent, const Turn& turn);

  const Instance& instance_;
  Rules rules_;
  Random random_;
  Nucleus nucleus_;
  Offsets kept_;  // of the crux; -1 for the rest
  std::unique_ptr<Attempt> attempt_;
  int completions_ = 0;
  int fresh_starts_ = 0;
  bool exhausted_ = false;
};

}  // namespace snugfit
