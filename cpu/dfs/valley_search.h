// The complete depth-first search for a plan within a capacity. It runs for a given effort, can be resumed, and can
// give subtrees to other workers.
//
// It is sound because it visits every canonical plan, one in which no block could lie lower, and any plan that fits
// can be lowered to one of those. It treats hollow blocks as solid, so on an instance that has any, finding no plan
// proves nothing.
//
// Canonical plans, section bounds, dominance and temporal decomposition follow MiniMalloc (Moffitt, ASPLOS 2023).
// Restarts follow the sequence of Luby, Sinclair and Zuckerman (1993).
#pragma once

#include <optional>
#include <vector>

#include "core/effort.h"
#include "core/rules.h"
#include "cpu/dfs/brancher.h"
#include "cpu/dfs/guide.h"
#include "cpu/dfs/nogoods.h"
#include "cpu/dfs/partial_plan.h"
#include "cpu/dfs/search_space.h"

namespace snugfit {

enum class Verdict { kUndecided, kFits, kNoFit };

// The branches that lead from the empty plan to the root of a subtree.
using Subtree = std::vector<DfsBranch>;

class ValleySearch {
 public:
  // The `known` nogoods may be shared with other searches, and must not change while any of them runs.
  ValleySearch(const SearchSpace& space, const Rules& rules, std::uint64_t seed, const Nogoods& known);
  ValleySearch(const ValleySearch&) = delete;
  ValleySearch& operator=(const ValleySearch&) = delete;

  // Begins again at another capacity, or in another subtree. What has been learned is kept.
  void start(Height capacity, Subtree subtree = {});
  Verdict run(Ticks budget, const Interrupt& interrupt);

  // Gives away the largest subtree not yet begun; kNoFit then speaks only of the rest. Restarts must be off.
  [[nodiscard]] std::optional<Subtree> donate();

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Height capacity() const { return capacity_; }
  [[nodiscard]] const Offsets& offsets() const { return plan_.offsets(); }  // after kFits
  [[nodiscard]] Nogoods& new_nogoods() { return new_nogoods_; }
  [[nodiscard]] Guide& guide() { return guide_; }
  [[nodiscard]] const Guide& guide() const { return guide_; }
  [[nodiscard]] Ticks ticks() const { return ticks_ + plan_.ticks() + brancher_.ticks(); }
  // The memory that grows with the depth of the search: its trails and its stack.
  [[nodiscard]] std::size_t stack_bytes() const;

 private:
  // A stretch of time that no open item joins to any other. Each must be solved, and a failure in one goes straight
  // back to the branch that split it off.
  struct Part {
    SectionRange sections;
    Index parent;  // the frame of that branch, or kNone
    Index next;    // the part that waits after this one, or kNone
  };
  struct Frame {
    Part part;
    Section section;  // kNone if the part was refuted before
    Index next_branch, end_branch;
    Index waiting_parts;
    std::size_t plan_steps;
    std::size_t brancher_mark;
    std::int64_t born;       // the node count when the part was first taken up
    std::int64_t branched;   // the node count when its current branch was taken
    std::int64_t sunk_cost;  // the nodes that went into solved parts that a restart from the root would discard
    Ticks begun;
    bool whole;  // none of its subtrees has been given away
  };

  void step();
  void exhaust(const Frame& frame);
  [[nodiscard]] bool refuted_before(SectionRange part);
  bool apply(const DfsBranch& branch);
  void descend(const Part& whole, SectionRange changed);
  void push_frame(const Part& part, std::int64_t born, std::int64_t sunk_cost);
  void rewind(Index frame);
  void restart();

  const SearchSpace& space_;
  Rules rules_;
  PartialPlan plan_;
  Brancher brancher_;
  Guide guide_;
  const Nogoods& known_;
  Nogoods new_nogoods_;
  std::string description_;

  Height capacity_ = 0;
  Subtree root_;
  Verdict verdict_ = Verdict::kUndecided;
  std::vector<Frame> frames_;
  std::vector<DfsBranch> branches_;
  std::vector<Part> waiting_;
  std::vector<std::pair<int, SectionRange>> subparts_;

  std::int64_t restarts_ = 0;
  std::int64_t failures_left_ = 0;
  std::int64_t nodes_ = 0;
  Ticks ticks_ = 0;
};

}  // namespace snugfit
