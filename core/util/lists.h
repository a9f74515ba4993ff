// A list of values for each index, in one allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace snugfit {

template <class Value>
struct Lists {
  std::vector<std::int32_t> starts;
  std::vector<Value> values;

  Lists() = default;
  // `fill(add)` is called twice, and must call `add(list, value)` alike both times. Values keep their order.
  template <class Fill>
  Lists(std::size_t lists, const Fill& fill) : starts(lists + 2) {
    fill([&](std::size_t list, const Value&) { ++starts[list + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    values.resize(starts.back());
    fill([&](std::size_t list, const Value& value) { values[starts[list + 1]++] = value; });
    starts.pop_back();
  }
  Lists(std::int32_t lists, const std::vector<std::pair<std::int32_t, Value>>& entries)
      : Lists(static_cast<std::size_t>(lists), [&](auto add) {
          for (const auto& [list, value] : entries) add(list, value);
        }) {}

  // These two build it a list at a time.
  void add(const Value& value) { values.push_back(value); }
  void end_row() {
    if (starts.empty()) starts.push_back(0);
    starts.push_back(entries());
  }

  [[nodiscard]] std::int32_t rows() const { return starts.empty() ? 0 : static_cast<std::int32_t>(starts.size()) - 1; }
  [[nodiscard]] std::int32_t entries() const { return static_cast<std::int32_t>(values.size()); }
  // No list has a value.
  [[nodiscard]] bool empty() const { return values.empty(); }
  [[nodiscard]] std::span<const Value> operator[](std::size_t list) const {
    return {values.data() + starts[list], values.data() + starts[list + 1]};
  }
  [[nodiscard]] std::span<Value> operator[](std::size_t list) {
    return {values.data() + starts[list], values.data() + starts[list + 1]};
  }
};

}  // namespace snugfit
