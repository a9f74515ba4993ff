// The pools that each alias group may go to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/lowering/instance.h"
#include "core/problem.h"
#include "core/util/lists.h"

namespace snugfit {

struct PoolChoice {
  PoolIndex pool = 0;
  Cost spill = 0;
};

// An alias group that has more than one choice.
struct FlexibleGroup {
  std::span<const Index> members;       // rising
  std::span<const PoolChoice> choices;  // the least spill first

  [[nodiscard]] std::optional<int> rank_of(PoolIndex pool) const;
};

// In a few allocations, because every buffer of a huge problem may be one.
class FlexibleGroups {
 public:
  struct Iterator {
    using value_type = FlexibleGroup;
    using difference_type = std::ptrdiff_t;

    const FlexibleGroups* groups;
    std::size_t at;

    FlexibleGroup operator*() const { return (*groups)[at]; }
    Iterator& operator++() {
      ++at;
      return *this;
    }
    void operator++(int) { ++at; }
    bool operator==(const Iterator&) const = default;
  };

  void add(std::span<const std::size_t> members, std::span<const PoolChoice> choices);

  [[nodiscard]] FlexibleGroup operator[](std::size_t group) const { return {members_[group], choices_[group]}; }
  [[nodiscard]] std::size_t size() const { return members_.rows(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

 private:
  Lists<Index> members_;
  Lists<PoolChoice> choices_;
};

struct PoolChoices {
  std::vector<PoolIndex> first;  // by buffer: its group's first choice; empty if there is one pool
  FlexibleGroups flexible;
  Cost least_spill = 0;         // with every group at its first choice
  Contradiction contradiction;  // a group has no choice
};

// Throws InvalidProblem if some choice of pools would take the alignments past their limit.
[[nodiscard]] PoolChoices pool_choices(const Problem& problem);

}  // namespace snugfit
