// The search's ordering heuristics: it branches on sections where it has often failed, and tries first the blocks that
// were open at those failures. They only order the search, so nothing here can make a verdict wrong.
//
// This is conflict weighting, as in dom/wdeg (Boussemart, Hemery, Lecoutre and Sais, 2004).
#pragma once

#include <cstdint>
#include <vector>

#include "core/rules.h"
#include "cpu/dfs/partial_plan.h"
#include "cpu/dfs/search_space.h"

namespace snugfit {

// A logarithm from log_of(), in the narrow type that lets a scan compare many at once.
using Score = std::int16_t;

class Guide {
 public:
  Guide(const SearchSpace& space, const Rules& rules, std::uint64_t seed);

  // A step failed in this section; the blocks open there share the blame.
  void record_failure(Section section, const PartialPlan& plan);
  // Every block was tried in this section, and it had no room for a hole.
  void record_exhaustion(Section section);
  // Fades what was learned about a part, and varies the order of its blocks.
  void restart(SectionRange part);
  // Prefers the offsets of an earlier plan. An empty plan ends the preference.
  void follow(const Offsets& offsets) { followed_ = offsets; }
  // While it follows no plan, prefers the instance's hints, if it has any.
  void trust_hints(bool trust) { trusts_hints_ = trust && !space_->instance.hint.empty(); }

  // By section; higher where more has failed.
  [[nodiscard]] const Score* heat() const { return heat_.data(); }
  // Higher for a block that should be tried sooner.
  [[nodiscard]] int merit(Index block, Height offset) const;

 private:
  void warm(Section section, int amount);
  [[nodiscard]] int hint_bonus(Index block, Height offset) const;

  const SearchSpace* space_;
  Rules rules_;
  std::uint64_t seed_;
  std::int64_t restarts_ = 1;
  std::vector<std::int32_t> weight_;  // by section
  std::vector<Score> heat_;
  std::vector<std::int32_t> blame_;  // by block
  Offsets followed_;
  bool trusts_hints_ = false;
};

}  // namespace snugfit
