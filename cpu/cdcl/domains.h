// The bounds of integer variables, and the trail of what raised each and why.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/effort.h"

namespace snugfit::cdcl {

using Value = std::int64_t;

// A variable (even) or its negation (odd), so that every bound is a lower bound.
using Side = std::int32_t;
[[nodiscard]] constexpr Side negated(Side side) { return side ^ 1; }

// side >= bound
struct Literal {
  Side side = 0;
  Value bound = 0;

  [[nodiscard]] constexpr Literal operator~() const { return {negated(side), 1 - bound}; }
};
[[nodiscard]] constexpr Literal at_most(Side side, Value bound) { return {negated(side), -bound}; }

// The first variable is the constant 0.
inline constexpr Side kZero = 0;
inline constexpr Literal kTrue{kZero, 0};

using Literals = std::vector<Literal>;

struct Reason {
  enum Kind : std::uint8_t { kDecision, kClause, kDifference, kSum, kStated };
  Kind kind = kDecision;
  std::int32_t index = 0;
};

struct Event {
  Side side;
  int previous;  // on the same side, or -1
  Value before, after;
  Reason reason;
  int level;
};

class Domains {
 public:
  Domains() { add(0, 0); }

  // It takes the values from `lowest` to `highest` in strides of `step`.
  Side add(Value lowest, Value highest, Value step = 1) {
    lowest_.insert(lowest_.end(), {lowest, -(highest - (highest - lowest) % step)});
    step_.insert(step_.end(), 2, step);
    latest_.insert(latest_.end(), 2, -1);
    return sides() - 2;
  }

  [[nodiscard]] Side sides() const { return static_cast<Side>(lowest_.size()); }
  [[nodiscard]] Value lowest(Side side) const { return lowest_[side]; }
  [[nodiscard]] Value highest(Side side) const { return -lowest_[negated(side)]; }
  [[nodiscard]] bool holds(Literal literal) const { return lowest_[literal.side] >= literal.bound; }
  [[nodiscard]] bool fails(Literal literal) const { return holds(~literal); }

  // Returns false, and keeps the attempt as the conflict, if the literal fails.
  bool raise(Literal literal, Reason reason) {
    const auto [side, bound] = literal;
    if (holds(literal)) return true;
    if (fails(literal)) {
      conflict_ = {side, reason};
      return false;
    }
    ticks += 20;
    const Value before = lowest_[side];
    const Value step = step_[side];
    lowest_[side] = step == 1 ? bound : before + (bound - before + step - 1) / step * step;
    trail_.push_back({side, latest_[side], before, lowest_[side], reason, level()});
    latest_[side] = events() - 1;
    return true;
  }

  // Stores an eager reason, for an inference that could not be explained later.
  Reason state(std::span<const Literal> causes) {
    stated_.insert(stated_.end(), causes.begin(), causes.end());
    statements_.push_back(stated_.size());
    return {Reason::kStated, static_cast<std::int32_t>(statements_.size() - 1)};
  }
  [[nodiscard]] std::span<const Literal> statement(int index) const {
    return {stated_.data() + statements_[index - 1], stated_.data() + statements_[index]};
  }

  // The reason would have raised the side past its highest value.
  struct Conflict {
    Side side = 0;
    Reason reason;
  };
  [[nodiscard]] Conflict conflict() const { return conflict_; }

  [[nodiscard]] int events() const { return static_cast<int>(trail_.size()); }
  [[nodiscard]] const Event& event(int index) const { return trail_[index]; }
  [[nodiscard]] int latest(Side side) const { return latest_[side]; }
  // The first event after which the literal held, or -1 if it holds without any decision.
  [[nodiscard]] int cause_of(Literal literal) const {
    int index = latest_[literal.side];
    while (index >= 0 && trail_[index].before >= literal.bound) index = trail_[index].previous;
    return index < first_decision() ? -1 : index;
  }
  [[nodiscard]] Value lowest_before(Side side, int event) const {
    Value value = lowest_[side];
    for (int index = latest_[side]; index >= event; index = trail_[index].previous) value = trail_[index].before;
    return value;
  }
  // The equivalent literal with the lowest bound, given the variable's stride. The literal must hold.
  [[nodiscard]] Literal weakest(Literal literal) const {
    const Value step = step_[literal.side];
    if (step == 1) return literal;
    return {literal.side, literal.bound + (lowest_[literal.side] - literal.bound) % step - step + 1};
  }

  [[nodiscard]] int level() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] int first_decision() const { return levels_.empty() ? events() : levels_[0].events; }
  void decide(Literal literal) {
    levels_.push_back({events(), statements_.size()});
    raise(literal, {});
  }
  template <class Undone>
  void backtrack(int to_level, Undone undone) {
    if (to_level >= level()) return;
    for (; events() > levels_[to_level].events; trail_.pop_back()) {
      const Event& last = trail_.back();
      lowest_[last.side] = last.before;
      latest_[last.side] = last.previous;
      undone(last.side);
    }
    statements_.resize(levels_[to_level].statements);
    stated_.resize(statements_.back());
    levels_.resize(to_level);
  }

  Ticks ticks = 0;  // the solver's effort, which every propagator adds to

 private:
  struct Level {
    int events;
    std::size_t statements;
  };

  std::vector<Value> lowest_;  // by side
  std::vector<Value> step_;
  std::vector<int> latest_;
  std::vector<Event> trail_;
  std::vector<Level> levels_;
  Literals stated_;
  std::vector<std::size_t> statements_{0};  // where each ends
  Conflict conflict_;
};

}  // namespace snugfit::cdcl
