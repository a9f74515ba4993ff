// Chooses where the search branches, and lists the ways to go on from there.
//
// A valley is a run of sections with one floor and higher neighbours. In a canonical plan, each section of a valley
// either has a block that starts at the floor and rests on something, or is empty up to the lowest top that another
// block could offer. So those blocks, the *candidates*, and one lift are all the moves that there are.
#pragma once

#include <vector>

#include "cpu/dfs/guide.h"
#include "cpu/dfs/partial_plan.h"
#include "cpu/dfs/trail.h"

namespace snugfit {

// Places a block at its release or, if there is no block, lifts the floor of some sections.
struct Move {
  Index block = kNone;
  int merit = 0;
  SectionRange sections{};
  Height height = 0;
};

class Brancher {
 public:
  Brancher(const SearchSpace& space, const Rules& rules, const PartialPlan& plan);

  // Rates the sections that the plan's last step changed. Returns one that has no move left, or kNone.
  [[nodiscard]] Section update();
  [[nodiscard]] std::size_t mark() const { return saved_ranges_.size(); }
  void undo(std::size_t mark);

  // Appends the moves for the most urgent section of a part that has open blocks. Returns that section.
  Section list_moves(SectionRange part, const Guide& guide, std::vector<Move>& moves);
  // A lift is seldom tried, so it gets its height only now. Returns false if there is no room for it.
  bool measure(Move& move, SectionRange part) {
    return move.block != kNone || move.height != 0 || measure_lift(move, part);
  }

  [[nodiscard]] Ticks ticks() const { return ticks_; }
  [[nodiscard]] std::size_t trail_bytes() const { return saved_ranges_.bytes() + saved_costs_.bytes(); }

 private:
  [[nodiscard]] bool level_with_previous(Section section) const {
    return plan_.joined(section) && plan_.floor(section) == plan_.floor(section - 1);
  }
  // For a block released at `floor`.
  [[nodiscard]] bool is_candidate(Index block, Height floor) const {
    return plan_.levels(block).support == floor && !(rules_.symmetry && plan_.redundant(block, floor));
  }
  [[nodiscard]] SectionRange plateau_around(Section section) const;
  [[nodiscard]] Height lower_neighbour(SectionRange plateau) const;
  [[nodiscard]] Index foundation(SectionRange valley) const;
  Section rate(SectionRange valley);
  [[nodiscard]] Section most_urgent(SectionRange part, const Guide& guide);
  bool measure_lift(Move& lift, SectionRange part);
  [[nodiscard]] int snugness(Index block, Height floor) const;

  const SearchSpace& space_;
  const Instance& instance_;
  const PartialPlan& plan_;
  Rules rules_;
  bool free_standing_;  // every block's release is the highest floor under it
  int slack_shift_;
  Height slack_unit_;

  // By section, and meaningful in valleys: how little there is to gain from branching there.
  std::vector<Score> cost_;
  Trail<SectionRange> saved_ranges_;
  Trail<Score> saved_costs_;

  std::vector<int> net_starts_;  // of a valley's candidates, by boundary between sections
  Ticks ticks_ = 0;
};

}  // namespace snugfit
