// When a buffer holds data: wherever one of its uses may have run, and one may still run.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <vector>

#include "core/problem.h"
#include "tools/mlir/flow.h"

namespace snugfit::plugin {

struct Stretch {
  Time lower = 0;
  Time upper = 0;
};

// Time is position in the text. That is sound across branches and loops, since a planned buffer lives within one run of
// one block, and a use inside a loop counts as the whole loop.
class Positions {
 public:
  explicit Positions(mlir::Operation* function) { number(function); }

  // With all that is nested in it.
  [[nodiscard]] Stretch of(mlir::Operation* op) const { return stretches_.lookup(op); }
  [[nodiscard]] mlir::Operation* op_at(Time time) const { return ops_[time]; }

 private:
  void number(mlir::Operation* op) {
    const Time lower = std::ssize(ops_);
    ops_.push_back(op);
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Operation& nested : region.getOps()) number(&nested);
    }
    stretches_[op] = {lower, std::ssize(ops_)};
  }

  std::vector<mlir::Operation*> ops_;
  llvm::DenseMap<mlir::Operation*, Stretch> stretches_;
};

class Lifetime {
 public:
  Lifetime() = default;
  // All users are inside `scope`, and the op at which the buffer is born is among them.
  Lifetime(const Positions& positions, mlir::Block& scope, std::vector<mlir::Operation*> users) {
    std::ranges::sort(users, {}, [&](mlir::Operation* user) { return positions.of(user).lower; });
    cover(positions, scope, users, {});
  }

  std::vector<Stretch> stretches;         // rising, and apart
  std::vector<mlir::Operation*> borders;  // it starts or ends just before each of these

 private:
  using Users = llvm::ArrayRef<mlir::Operation*>;

  // Whether a use may run before, and after, what is being covered.
  struct Around {
    bool before = false;
    bool after = false;
  };

  static Users inside(const Positions& positions, mlir::Operation* first, mlir::Operation* last, Users users) {
    const auto from = [&](Time time) {
      return std::ranges::lower_bound(users, time, {}, [&](mlir::Operation* user) { return positions.of(user).lower; });
    };
    return {from(positions.of(first).lower), from(positions.of(last).upper)};
  }

  void add(Time lower, Time upper) {
    if (lower == upper) return;
    if (stretches.empty() || stretches.back().upper != lower) stretches.push_back({lower, upper});
    stretches.back().upper = upper;
  }

  void cover(const Positions& positions, mlir::Block& block, Users users, Around around) {
    if (users.empty()) return borders.push_back(&block.front());
    mlir::Operation* first = block.findAncestorOpInBlock(*users.front());
    mlir::Operation* last = block.findAncestorOpInBlock(*users.back());
    if (around.before) add(positions.of(&block.front()).lower, positions.of(first).lower);
    if (first != last) {
      cover(positions, first, inside(positions, first, first, users), {around.before, true});
      add(positions.of(first).upper, positions.of(last).lower);
    }
    cover(positions, last, inside(positions, last, last, users), {around.before || first != last, around.after});
    if (around.after) add(positions.of(last).upper, positions.of(&block.back()).upper);
  }

  // In an arm with no use, the buffer is dead unless it has uses on both sides.
  void cover(const Positions& positions, mlir::Operation* op, Users users, Around around) {
    const auto [lower, upper] = positions.of(op);
    if (users.front() == op && !around.before) {
      borders.push_back(op);
      around.before = true;
    }
    if ((around.before && around.after) || !is_choice(op)) {
      if (!around.after && op->getNextNode()) borders.push_back(op->getNextNode());
      return add(lower, upper);
    }
    if (around.before) add(lower, lower + 1);
    for (mlir::Region& arm : op->getRegions()) {
      if (arm.empty()) continue;
      const Users in_arm = inside(positions, &arm.front().front(), &arm.front().back(), users);
      if (!in_arm.empty() || around.before) cover(positions, arm.front(), in_arm, around);
    }
    if (around.before) borders.push_back(op->getNextNode());  // for an arm that is left out
  }
};

}  // namespace snugfit::plugin
