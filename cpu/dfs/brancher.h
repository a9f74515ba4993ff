// Chooses the section on which the search branches, and lists its branches.
//
// A valley is a run of sections with one floor and higher neighbours. In a canonical plan, each section of a valley
// either has a block that starts at the floor and rests on something, or is empty up to the lowest top that another
// block could offer. So one branch per such block, a *candidate*, and one that leaves a hole cover every plan.
//
// Sections with few branches and little slack go first: the fail-first principle of Haralick and Elliott (1980).
#pragma once

#include <vector>

#include "cpu/dfs/guide.h"
#include "cpu/dfs/partial_plan.h"
#include "cpu/dfs/trail.h"

namespace snugfit {

// Places a block at its release or, if there is no block, leaves a hole in some sections up to `height`.
struct DfsBranch {
  Index block = kNone;
  int merit = 0;
  SectionRange sections{};
  Height height = 0;
};

class Brancher {
 public:
  Brancher(const SearchSpace& space, const Rules& rules, const PartialPlan& plan);

  // Rates the sections that the plan's last step changed. Returns one that has no branch left, or kNone.
  [[nodiscard]] Section update();
  [[nodiscard]] std::size_t mark() const { return saved_ranges_.size(); }
  void undo(std::size_t mark);

  // Appends the branches for the most urgent section of a part that has open blocks. Returns that section.
  Section list_branches(SectionRange part, const Guide& guide, std::vector<DfsBranch>& branches);
  // A hole is seldom tried, so its height is computed only now. Returns false if there is no room for it.
  bool measure(DfsBranch& branch, SectionRange part) {
    return branch.block != kNone || branch.height != 0 || measure_hole(branch, part);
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
  bool measure_hole(DfsBranch& hole, SectionRange part);
  [[nodiscard]] int snugness(Index block, Height floor) const;

  const SearchSpace& space_;
  const Instance& instance_;
  const PartialPlan& plan_;
  Rules rules_;
  bool free_standing_;  // every block's release is the highest floor under it
  int slack_shift_;
  Height slack_unit_;

  // By section, and meaningful in valleys: the search branches where this is lowest.
  std::vector<Score> cost_;
  Trail<SectionRange> saved_ranges_;
  Trail<Score> saved_costs_;

  std::vector<int> net_starts_;  // of a valley's candidates, by boundary between sections
  Ticks ticks_ = 0;
};

}  // namespace snugfit
