// Runs rounds of ejection chains (gpu/ejection_chain.h) on one instance, to place what waits under a capacity. It
// chooses the windows, and how many chains of what length each gets.
#pragma once

#include <vector>

#include "core/util/integer_math.h"
#include "gpu/accelerator.h"
#include "solver/improver.h"

namespace snugfit {

class ChainRounds {
 public:
  ChainRounds(const Instance& instance, std::uint64_t seed, Accelerator& accelerator);

  // What it costs to make one, and to give it a plan and a capacity.
  [[nodiscard]] Ticks building_cost() const { return Ticks{120} * work_.table.size(); }
  [[nodiscard]] Ticks resetting_cost() const { return Ticks{8} * work_.table.size(); }

  // Forgets all weights.
  void start_from(const Offsets& plan);
  // Ejects whatever lies above it.
  void set_capacity(Height capacity);
  // `experience` is the effort so far, which the round grows with. Something must be waiting.
  Ticks run_round(const Turn& turn, Ticks experience);

  [[nodiscard]] Height capacity() const { return capacity_; }
  [[nodiscard]] int rounds_at_capacity() const { return rounds_; }
  [[nodiscard]] std::int64_t waiting() const { return std::ssize(work_.plan.waiting); }
  [[nodiscard]] Offsets offsets() const { return work_.table.offsets_of(work_.plan.states); }

  // What a block's weight has gained, which says how hard it has been to place.
  [[nodiscard]] Weight gained_weight(Index block) const;
  void add_weight(Index block, Weight gained);

 private:
  [[nodiscard]] std::vector<Window> choose_windows();

  const Instance& instance_;
  Accelerator& accelerator_;
  Random random_;
  Workpiece work_;
  Index mean_lifetime_;  // in pieces
  Height capacity_ = kSky;
  int rounds_ = 0;
};

}  // namespace snugfit
