// Large-neighbourhood search by guided ejection. It keeps a valid partial plan of a reduced instance under a capacity,
// and runs rounds of chains until nothing waits. Then it puts the other blocks back, offers the plan, and takes the
// capacity a step towards the lower bound.
//
// It only offers plans, so no proof rests on it. gpu/ejection_chain.h has the moves and their source.
#pragma once

#include <optional>

#include "core/util/integer_math.h"
#include "solver/improver.h"
#include "solver/lns/chain_rounds.h"
#include "solver/lns/reduction.h"

namespace snugfit {

class EjectionSearch : public Improver {
 public:
  EjectionSearch(const Instance& instance, std::uint64_t seed, Accelerator& accelerator)
      : instance_(instance), accelerator_(accelerator), random_(seed) {}

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  [[nodiscard]] int promise(int peak_gain) const override { return std::max(peak_gain, own_gain_); }

 private:
  void begin(const Incumbent& incumbent);
  void set_capacity(Height capacity);
  void step_down(const Incumbent& incumbent, const Turn& turn);
  void adjust_capacity(const Incumbent& incumbent, const Turn& turn);
  void publish(Incumbent& incumbent, const Turn& turn);
  void repair(const Construction& overflowing, Height capacity, Incumbent& incumbent, const Turn& turn);
  void grow_reduction(const Offsets& overflowing, Height capacity, const Incumbent& incumbent);

  const Instance& instance_;
  Accelerator& accelerator_;
  Random random_;
  std::optional<Reduction> reduction_;
  std::optional<ChainRounds> reduced_;
  std::optional<ChainRounds> whole_;  // made when a completed plan first needs repair

  Height solved_peak_ = kSky;  // of the last plan of the reduction in which nothing waited
  Offsets unpublished_;        // that plan, until it has been completed and offered

  Ticks spent_ = 0;
  Ticks step_begun_ = 0;  // these two are values of `spent_`
  Ticks publish_from_ = 0;
  std::int64_t fewest_waiting_ = 0;  // at this capacity
  int own_gain_ = 0;
};

}  // namespace snugfit
