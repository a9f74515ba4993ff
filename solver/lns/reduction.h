// Most blocks of a real graph fit anywhere: they are short-lived and small beside the slack around them, or they are
// *dust*, so small that all of it together hardly adds to the load. A reduction leaves those out, so that a long-lived
// block has a few hundred neighbours in place of many thousands.
//
// First fit puts them back, and any that overflows is no longer left out.
#pragma once

#include <optional>
#include <vector>

#include "cpu/greedy/construction.h"
#include "partition/neighbourhoods.h"
#include "solver/improver.h"

namespace snugfit {

class Reduction {
 public:
  // Leaves nothing out unless that would make the instance much smaller.
  Reduction(const Instance& whole, Height lower_bound);

  [[nodiscard]] bool is_whole() const { return !kept_; }
  [[nodiscard]] const Instance& instance() const { return kept_ ? kept_->instance : whole_; }
  [[nodiscard]] Index origin_of(Index block) const { return kept_ ? kept_->origin[block] : block; }
  [[nodiscard]] Offsets gather(const Offsets& whole) const { return kept_ ? kept_->gather(whole) : whole; }

  // A plan for the whole that keeps `offsets`, or none if first fit gives up.
  [[nodiscard]] Construction complete(Offsets offsets, const Turn& turn) const;
  // Whether only short-lived blocks lie above `height` in a plan for the whole.
  [[nodiscard]] bool only_short_above(const Offsets& plan, Height height) const;
  // Takes in the items that lie above `height` in a plan for the whole, or all if there is no plan. That
  // renumbers the blocks.
  void take_in(const Offsets& plan, Height height);

 private:
  void restrict_to_members();

  const Instance& whole_;
  std::vector<Height> loads_;
  std::vector<bool> is_member_;
  std::optional<Subinstance> kept_;
  Order by_area_;              // if the whole is completed at once
  std::vector<Section> cuts_;  // or else these two
  std::optional<Neighbourhoods> neighbourhoods_;
};

}  // namespace snugfit
