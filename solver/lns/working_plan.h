// The plan that neighbourhood search changes window by window. Every step here costs in proportion to what changes.
#pragma once

#include <vector>

#include "partition/extract.h"
#include "solver/improver.h"

namespace snugfit {

class WorkingPlan {
 public:
  WorkingPlan(const Instance& instance, Offsets offsets, Height goal);

  // How far the blocks of a plan reach past the goal, in all. It shows progress long before the peak does.
  [[nodiscard]] static Height excess_of(const Instance& instance, const Offsets& offsets, Height goal);

  [[nodiscard]] const Offsets& offsets() const { return offsets_; }
  [[nodiscard]] Height goal() const { return goal_; }
  [[nodiscard]] Height excess() const { return excess_; }
  [[nodiscard]] Height peak() const { return highest_[1].top; }

  // Up to `count` blocks that reach past the goal, highest first.
  [[nodiscard]] std::vector<Index> highest_blocks(std::size_t count) const;
  void replace(const Subinstance& window, const Offsets& offsets);
  // Makes this the incumbent's plan if it is lower, and says whether it was.
  bool publish(Incumbent& incumbent);

 private:
  struct Highest {
    Height top = 0;
    Index block = kNone;
  };

  void rescan(std::size_t bucket);

  const Instance& instance_;
  Offsets offsets_;
  Height goal_;
  Height excess_;
  std::size_t leaves_;
  std::vector<Highest> highest_;   // a tournament over buckets of adjacent blocks
  std::vector<bool> unpublished_;  // by bucket
  std::vector<std::size_t> unpublished_buckets_;
  Height published_peak_ = -1;
};

}  // namespace snugfit
