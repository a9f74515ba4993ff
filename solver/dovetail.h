// Shares one budget among searches whose running times are unknown, by giving them turns of growing effort.
//
// This is dovetailing. Turns grow geometrically, so a search that starts afresh each time loses only a constant factor.
// A bandit picks who goes next: the search that has spent least for its weight, favouring those that close the gap.
// The order depends on counted work alone, so it is the same at any thread count. The schedule proves nothing itself.
#pragma once

#include <functional>
#include <span>

#include "core/tuning.h"
#include "solver/budget.h"

namespace snugfit {

enum class Pace {
  kGeometric,       // each turn is `growth` times the last
  kStretchedLast,   // likewise, but if no much longer turn could follow, this one takes nearly all that is left
  kProbeThenShare,  // one short turn, then full shares; with no rival, one full share at once and no more
};

// What a search is given for one turn.
struct Allowance {
  int turn = 0;      // how many it has had before
  Ticks effort = 0;  // what its pace asks for
  Budget& budget;    // that effort, or its share of what is left if that is less
};

struct DovetailedSearch {
  Pace pace = Pace::kGeometric;
  int growth = tuning::kDovetailGrowth;
  int weight = 1;
  // The first turn, and each later one, takes at most one part in this many of what is left.
  int first_parts = 1;
  int later_parts = 1;
  bool needs_first_turn = false;  // even with no budget left, because a first plan depends on it

  std::function<Ticks()> base_effort;     // of a turn before any growth
  std::function<bool(int turn)> is_open;  // once it says no, it is not asked again
  std::function<void(const Allowance&)> run;
};

// Runs turns until no search is open or the budget is spent. First turns come first, in the order given.
// `gap`, if given, is the distance from the incumbent to its bound.
void dovetail(std::span<const DovetailedSearch> searches, Budget& budget, const std::function<Cost()>& gap = {});

}  // namespace snugfit
