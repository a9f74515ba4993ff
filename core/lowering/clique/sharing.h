// What lets buffers that are live together share bytes, in the form that the searches for a clique read.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/effort.h"
#include "core/lowering/alias_groups.h"
#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit::clique {

// The bytes [low, high) of a buffer, at some moment.
struct Held {
  Index buffer = 0;
  Bytes low = 0;
  Bytes high = 0;

  [[nodiscard]] Bytes bytes() const { return high - low; }
};

// A may_share entry, with its distance rounded up to what the alignments allow, or an exclusion.
struct Leeway {
  static constexpr Bytes kAnywhere = -2;

  Index buffer = 0;
  Index other = 0;
  Bytes distance = kAnywhere;

  // The most bytes that the two can have in common.
  [[nodiscard]] Bytes overlap(const Held& of_buffer, const Held& of_other) const;
};

struct ArmOf {
  Index choice = 0;  // an entry of the branches
  Index arm = 0;
};

// The effort that is left to all the searches together.
struct Meter {
  Ticks left = 0;
  Interrupt interrupt{};
  bool fell_short = false;  // a search gave up before it was all spent
  Ticks forfeited = 0;      // what was left when the interrupt came
  Ticks next_poll = left;

  // Returns whether any is left.
  bool spend(std::size_t steps, Ticks each) {
    left -= static_cast<Ticks>(steps) * each;
    if (left > 0 && left <= next_poll) {
      next_poll = left - kBetweenPolls;
      if (interrupt.due()) forfeited = std::exchange(left, 0);
    }
    return left > 0;
  }
};

class Sharing {
 public:
  explicit Sharing(const Problem& stated);

  // With clocks, these are the sums of the entries: one possible run. An exclusive buffer is live for all time.
  [[nodiscard]] Time lower_of(Index buffer) const;
  [[nodiscard]] Time upper_of(Index buffer) const;
  // Going by the lifetimes alone, and not their gaps.
  [[nodiscard]] bool live_together(Index a, Index b) const;
  [[nodiscard]] bool exclusive(Index buffer) const { return exclusive_[buffer]; }
  [[nodiscard]] bool aliased(Index buffer) const { return aliased_[buffer]; }
  // Of the choices with two arms or more. An exclusive buffer is in none.
  [[nodiscard]] std::span<const ArmOf> arms_of(Index buffer) const {
    if (arms_.empty()) return {};
    return {arms_.data() + first_arm_[buffer], arms_.data() + first_arm_[buffer + 1]};
  }
  [[nodiscard]] bool has_arms() const { return !arms_.empty(); }
  [[nodiscard]] bool any() const { return !pairs.empty() || has_arms() || !problem.aliases.empty(); }

  const Problem& problem;
  AliasGroups groups;
  // Those that can apply, in order of the time from which both are live.
  std::vector<Leeway> pairs;

 private:
  void list_pairs();
  void drop_separated_pairs();
  void list_arms();

  std::vector<bool> exclusive_;
  std::vector<bool> aliased_;
  std::vector<Index> first_arm_;
  std::vector<ArmOf> arms_;
};

// If every piece starts at a multiple of one grain, none can start in another's padding. So all may be rounded up to
// it, if the uppermost gives its padding back.
struct Padding {
  Bytes grain = 1;

  [[nodiscard]] Bytes after(Bytes end) const { return round_up(end, grain) - end; }
  [[nodiscard]] Held padded(const Held& held) const { return {held.buffer, held.low, round_up(held.high, grain)}; }
};

// The largest grain, or 1 if it would pad nothing.
[[nodiscard]] Padding padding_of(const Problem& problem);

[[nodiscard]] bool at_most(std::span<const Time> clock, std::span<const Time> other);

}  // namespace snugfit::clique
