// Large-neighbourhood search by exact search. Each round cuts windows of time around the highest blocks of a frozen
// plan, solves them side by side, and commits in slot order those that came out lower and do not meet. It suits long
// graphs made of small, tight puzzles with little between them.
//
// Blocks that cross a window's edge stay where they are, so a window that does not fit proves nothing. Freeing part
// of a solution and solving it again exactly is Shaw's idea (1998), from vehicle routing.
#pragma once

#include <optional>
#include <vector>

#include "core/rules.h"
#include "core/util/integer_math.h"
#include "partition/neighbourhoods.h"
#include "solver/bandit.h"
#include "solver/improver.h"
#include "solver/lns/working_plan.h"

namespace snugfit {

class WindowSearch : public Improver {
 public:
  WindowSearch(const Instance& instance, const Rules& rules, std::uint64_t seed);

  Ticks improve(Incumbent& incumbent, const Turn& turn) override;
  [[nodiscard]] int promise(int /*peak_gain*/) const override { return gain_; }
  [[nodiscard]] bool misplaced() const override;

 private:
  struct WindowSize {
    Index blocks;
    Ticks ticks_per_window;  // a running mean
  };
  struct Attempt {
    SectionRange sections;
    std::uint64_t seed;
    Subinstance blocks{};
    Incumbent result{};  // has offsets only if they lower the window's peak
  };

  Ticks begin(const Incumbent& incumbent, const Turn& turn);
  void note_progress();
  Ticks draft(const Turn& turn);
  std::vector<Attempt> choose_windows(Index blocks, int count);
  Ticks solve(Attempt& attempt, const Turn& turn) const;
  Ticks run_windows(WindowSize& size, Ticks affordable, const Turn& turn);
  Ticks run_round(const Turn& turn);

  const Instance& instance_;
  Rules rules_;
  Random random_;
  std::vector<WindowSize> sizes_;
  Bandit bandit_;  // among the sizes
  std::optional<Neighbourhoods> neighbourhoods_;
  std::optional<WorkingPlan> plan_;
  bool drafted_ = false;
  int gain_ = 0;
  int barren_rounds_ = 0;
  Ticks stalled_for_ = 0;
  Height excess_to_beat_ = kSky;
};

}  // namespace snugfit
