// The propagation queue: the constraints to run again, because a bound that they read has risen.
#pragma once

#include <vector>

#include "cpu/cdcl/domains.h"

namespace snugfit::cdcl {

class Agenda {
 public:
  void grow(Side sides) { readers_.resize(sides); }

  // A new constraint, which is due at once. They are numbered from 0.
  void add(std::span<const Side> read) {
    const auto constraint = static_cast<int>(is_due_.size());
    for (const Side side : read) readers_[side].push_back(constraint);
    is_due_.push_back(1);
    due_.push_back(constraint);
  }

  void notify(Side side) {
    for (const int constraint : readers_[side]) {
      if (is_due_[constraint] == 0) due_.push_back(constraint);
      is_due_[constraint] = 1;
    }
  }

  [[nodiscard]] bool empty() const { return due_.empty(); }
  int take() {
    const int constraint = due_.back();
    due_.pop_back();
    is_due_[constraint] = 0;
    return constraint;
  }
  void clear() {
    while (!empty()) take();
  }

 private:
  std::vector<std::vector<int>> readers_;  // by side
  std::vector<char> is_due_;
  std::vector<int> due_;
};

}  // namespace snugfit::cdcl
