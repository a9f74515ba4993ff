// A list for each of some numbered rows, in one allocation.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit::order {

template <class Value>
class Lists {
 public:
  Lists() = default;
  // Within a row, the values keep their order.
  Lists(Index rows, const std::vector<std::pair<Index, Value>>& entries) : ends_(rows + 1), values_(entries.size()) {
    for (const auto& entry : entries) ++ends_[entry.first + 1];
    Index total = 0;
    for (Index& end : ends_) end = std::exchange(total, total + end);
    for (const auto& [row, value] : entries) values_[ends_[row + 1]++] = value;
  }

  void add(const Value& value) { values_.push_back(value); }
  void end_row() { ends_.push_back(static_cast<Index>(values_.size())); }

  [[nodiscard]] Index rows() const { return static_cast<Index>(ends_.size()) - 1; }
  [[nodiscard]] Index entries() const { return static_cast<Index>(values_.size()); }
  [[nodiscard]] std::span<const Value> operator[](Index row) const {
    return {values_.data() + ends_[row], values_.data() + ends_[row + 1]};
  }

 private:
  std::vector<Index> ends_{0};
  std::vector<Value> values_;
};

}  // namespace snugfit::order
