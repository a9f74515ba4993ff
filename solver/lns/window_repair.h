// The ways of planning one window again. Each works on one thread and touches nothing but its window.
#pragma once

#include <span>
#include <vector>

#include "core/rules.h"
#include "partition/extract.h"
#include "solver/improver.h"

namespace snugfit {

// What a repair may spend on each block of a window.
inline constexpr Ticks kTicksToRepairABlock = 6'000;

struct Window {
  SectionRange sections;
  std::uint64_t seed;
  Subinstance blocks{};
  Offsets present{};
  Standing result{};         // starts at the window's present peak, with no offsets
  std::vector<int> blame{};  // by block, as first fit left it
  Ticks ticks = 0;
};

class WindowRepair {
 public:
  // `blame` is by block of the whole instance.
  WindowRepair(const Rules& rules, Height goal, std::span<const int> blame, const Interrupt& interrupt)
      : rules_(rules), goal_(goal), blame_(blame), interrupt_(interrupt) {}

  // These leave offsets in the window only if they lower its peak.
  using Method = void (WindowRepair::*)(Window&) const;
  void search(Window& window) const;
  void learn(Window& window) const;
  void rerun_first_fit(Window& window) const;

  // Takes the best plan that a crux around the suspects leads to, even if it is worse: it overflows somewhere else.
  void kick(Window& window, std::vector<Index> suspects, Ticks budget) const;

  // The peak to aim for: the goal, or as often a step towards it.
  [[nodiscard]] Height target_of(const Window& window) const;

 private:
  void run(Improver& improver, Window& window, Height target, Ticks budget) const;

  Rules rules_;
  Height goal_;
  std::span<const int> blame_;
  Interrupt interrupt_;
};

}  // namespace snugfit
