// A list of values for each index, in one allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace snugfit {

template <class Value>
struct Lists {
  std::vector<std::int32_t> starts;
  std::vector<Value> values;

  Lists() = default;
  // `fill(add)` is called twice, and must call `add(list, value)` alike both times. Values keep their order.
  template <class Fill>
  Lists(std::size_t lists, Fill fill) : starts(lists + 2) {
    fill([&](std::size_t list, const Value&) { ++starts[list + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    values.resize(starts.back());
    fill([&](std::size_t list, const Value& value) { values[starts[list + 1]++] = value; });
  }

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
