// In many graphs a few large blocks hold nearly all the bytes. This makes a nucleus of them, the *skeleton*, and solves
// it as a problem of its own, on which every method is many times quicker. First fit places the rest.
//
// The skeleton is a relaxation, so its lower bound holds for the whole (see nucleus.h).
#pragma once

#include <algorithm>
#include <memory>

#include "core/util/integer_math.h"
#include "partition/extract.h"
#include "solver/improver.h"
#include "solver/peak/nucleus.h"
#include "solver/peak/part_solver.h"

namespace snugfit {

class Skeleton : public Improver {
 public:
  Skeleton(const Instance& instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  [[nodiscard]] int promise(int peak_gain) const override { return std::max(peak_gain, own_gain_); }
  [[nodiscard]] bool misplaced() const override;
  [[nodiscard]] bool exhausted() const override { return exhausted_; }

 private:
  struct Attempt {
    Attempt(Subinstance blocks, const Rules& rules, std::uint64_t seed, Accelerator& accelerator)
        : bones(std::move(blocks)), solver(bones.instance, rules, seed, accelerator) {}
    Subinstance bones;
    PartSolver solver;
    Height completed_peak = kSky;  // the skeleton's peak when it was last completed
  };

  Index count_large_blocks();
  Ticks gather(const Turn& turn);
  Ticks complete(Incumbent& incumbent, const Turn& turn);

  const Instance& instance_;
  Rules rules_;
  Random random_;
  Accelerator& accelerator_;
  Nucleus nucleus_;
  Index large_blocks_ = 0;
  std::unique_ptr<Attempt> attempt_;
  Ticks until_completion_ = 0;
  Ticks spent_ = 0;
  int own_gain_ = 0;
  int fruitless_attempts_ = 0;
  bool exhausted_ = false;
};

}  // namespace snugfit
