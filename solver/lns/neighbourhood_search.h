// Large-neighbourhood search. Each round cuts windows around the highest blocks of a frozen plan, repairs them at
// once, and commits in slot order those that came out lower and do not meet.
#pragma once

#include <optional>
#include <vector>

#include "core/rules.h"
#include "core/util/integer_math.h"
#include "gpu/accelerator.h"
#include "partition/neighbourhoods.h"
#include "solver/bandit.h"
#include "solver/improver.h"
#include "solver/lns/window_repair.h"
#include "solver/lns/working_plan.h"

namespace snugfit {

class NeighbourhoodSearch : public Improver {
 public:
  NeighbourhoodSearch(const Instance& instance, const Rules& rules, std::uint64_t seed, Accelerator& accelerator);

  Ticks improve(Standing& standing, const Turn& turn) override;
  [[nodiscard]] int promise(int /*peak_gain*/) const override { return gain_; }
  [[nodiscard]] bool misplaced() const override;

 private:
  struct Move {
    WindowRepair::Method repair;  // null if the windows are evaluated together, in a batch
    Index blocks;
    Ticks ticks_a_window;  // a running mean
  };

  Ticks begin(const Standing& standing, const Turn& turn);
  Ticks draft(const Turn& turn);
  Ticks follow(const Standing& standing, const Turn& turn);
  Ticks play_round(const Turn& turn);
  Ticks play(Move& move, Ticks affordable, const Turn& turn);
  Ticks play_large_batch(const Move& move, const Turn& turn);
  Ticks kick(const Turn& turn);
  std::vector<Window> choose_windows(Index blocks, int count);
  template <class Work>
  void cut_and_work(std::vector<Window>& windows, Ticks ticks_a_window, const Turn& turn, Work work) const;
  [[nodiscard]] WindowRepair repairs_for(const Turn& turn) const {
    return {rules_, turn.goal, blame_, turn.scheduler.interrupt()};
  }
  Ticks commit(const std::vector<Window>& windows);

  const Instance& instance_;
  Rules rules_;
  Accelerator& accelerator_;
  Random random_;
  std::vector<Move> moves_;
  Bandit bandit_;
  std::optional<Neighbourhoods> neighbourhoods_;
  std::optional<WorkingPlan> plan_;
  std::vector<int> blame_;  // what first fit has learned, carried from one window to the next
  Height peak_seen_ = kSky;
  bool drafted_ = false;
  int gain_ = 0;
  int barren_rounds_ = 0;
  int rounds_ = 0;
  int windowless_rounds_ = 0;
  Ticks on_rounds_ = 0;
  std::int64_t all_gains_ = 0;

  std::vector<Index> suspects_;  // blocks at which the search has stalled
  Ticks stalled_for_ = 0;
  Ticks kick_cost_ = 0;
  int fruitless_kicks_ = 0;
};

}  // namespace snugfit
