// The state of the depth-first search: a plan built from the bottom up, its propagated bounds, and trails to undo it.
//
// A block's *release* is the lowest offset still open to it, and its *support* is where it would come to rest on the
// blocks placed so far. A section's *floor* is the lowest release there, and its *room* is the highest floor from
// which its open blocks could still be stacked within the capacity.
//
// The open blocks of a section are a clique and all lie above its floor, so a floor above the room refutes the plan.
// That is MiniMalloc's section inference (Moffitt, ASPLOS 2023), kept up to date incrementally.
#pragma once

#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"
#include "core/rules.h"
#include "cpu/dfs/search_space.h"
#include "cpu/dfs/trail.h"

namespace snugfit {

class PartialPlan {
 public:
  struct Levels {
    Height release;  // kSky once placed
    Height support;
  };

  PartialPlan(const SearchSpace& space, const Rules& rules);

  // These return false if no canonical plan within the capacity is left, and the plan must then be taken back.
  bool reset(Height capacity);
  // Places the block's item at its release, which must be the floor of all its sections.
  bool place(Index block);
  // Decides that no open block starts below `height` in these sections.
  bool leave_hole(SectionRange sections, Height height);

  [[nodiscard]] std::size_t steps() const { return steps_.size(); }
  void undo(std::size_t steps);
  // Whether the section's floor is the lowest release there. Every bound relies on it between steps.
  [[nodiscard]] bool floor_is_exact(Section section) const;

  [[nodiscard]] const Levels& levels(Index block) const { return levels_[block]; }
  [[nodiscard]] bool open(Index block) const { return levels_[block].release != kSky; }
  [[nodiscard]] Height floor(Section section) const { return floor_[section]; }  // kSky where nothing is open
  [[nodiscard]] Height room(Section section) const { return room_[section]; }
  // An open item is live both before this section and in it or later.
  [[nodiscard]] bool joined(Section section) const { return crossing_[section] != 0; }
  // Placing the block at `height` would only repeat another plan with interchangeable blocks swapped.
  [[nodiscard]] bool redundant(Index block, Height height) const {
    const Index below = latest_in_group_[space_.stack_group[block]];
    if (below > block && offsets_[below] + blocks_[below].size == height) return true;
    return space_.twin[block] && open(block - 1);
  }
  [[nodiscard]] const Offsets& offsets() const { return offsets_; }

  // Equal for parts with the same open blocks.
  [[nodiscard]] std::uint32_t digest(SectionRange part) const;

  // The sections whose floor() or joined() the last step changed.
  [[nodiscard]] SectionRange changed() const { return changed_; }
  // Where the last step failed, or kNone if no section is to blame.
  [[nodiscard]] Section conflict() const { return conflict_; }
  [[nodiscard]] Ticks ticks() const { return ticks_; }
  [[nodiscard]] std::size_t trail_bytes() const {
    return level_trail_.bytes() + height_trail_.bytes() + grounded_trail_.bytes() + steps_.bytes();
  }

 private:
  struct SavedLevels {
    Index block;
    Levels levels;
  };
  struct SavedHeight {
    Height* where;
    Height value;
  };
  struct Step {
    Index block;  // kNone for a hole
    Index latest_in_group;
    std::size_t levels, grounded, heights;  // the lengths of the trails before it
  };

  void set(Height& where, Height value) {
    height_trail_.push({&where, where});
    where = value;
  }
  void begin_step(Index block, Index latest_in_group) {
    steps_.push({block, latest_in_group, level_trail_.size(), grounded_trail_.size(), height_trail_.size()});
  }
  void take_back(const Step& step);
  void occupy(Index block);
  bool settle_rooms(Index block);
  [[nodiscard]] Height most_padding_in(Section section, Height at_most);
  [[nodiscard]] Height room_in(Section section) const;
  template <bool kSupports>
  bool raise(SectionRange sections, Height ground, Height height);
  bool settle_floors();
  bool settle_floor(Section section);
  [[nodiscard]] bool fits_in_a_hole(Index block) const;
  bool fail(Section section) {
    conflict_ = section;
    return false;
  }

  const SearchSpace& space_;
  const Instance& instance_;
  const Block* blocks_;
  Rules rules_;
  Height capacity_ = 0;

  std::vector<Levels> levels_;
  Offsets offsets_;
  std::vector<Index> latest_in_group_;
  std::vector<Height> floor_;
  std::vector<Height> room_;
  std::vector<Height> rest_;          // the padded sizes still to place; kept only if the space is not plain
  std::vector<Height> most_padding_;  // among them; likewise
  std::vector<Index> crossing_;
  std::vector<std::uint32_t> digests_;  // by section: of the open blocks that start there
  std::vector<Index> witness_;          // a block last seen released at the floor; a cache, so never undone

  Trail<SavedLevels> level_trail_;
  Trail<SavedHeight> height_trail_;
  Trail<Index> grounded_trail_;  // raised blocks whose levels were the placed block's offset, as most are
  Trail<Step> steps_;

  SectionRange unsettled_{};
  SectionRange changed_{};
  Section conflict_ = kNone;
  Ticks ticks_ = 0;
};

}  // namespace snugfit
