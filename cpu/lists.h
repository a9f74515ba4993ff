// A list of values for each index, in one allocation.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/instance.h"
#include "core/sort.h"

namespace snugfit {

template <class Value>
struct Lists {
  std::vector<Index> starts;
  std::vector<Value> values;

  [[nodiscard]] std::span<const Value> operator[](Index index) const {
    return {values.data() + starts[index], values.data() + starts[index + 1]};
  }
};

// Lists `value(i)` under each section of `spans[i]`, in order of key.
template <class Value, class Span, class MakeValue>
Lists<Value> list_by_section(Section sections, const std::vector<Span>& spans, std::span<const std::uint64_t> keys,
                             MakeValue value) {
  Lists<Value> lists;
  lists.starts.assign(sections + 2, 0);
  for (const Span& span : spans) {
    ++lists.starts[span.first + 1];
    --lists.starts[span.last + 1];
  }
  for (int pass = 0; pass < 2; ++pass) std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.values.resize(lists.starts[sections]);
  std::vector<Index> next = lists.starts;
  for (const std::uint32_t i : sorted_order(keys)) {
    const Value entry = value(static_cast<Index>(i));
    for (Section x = spans[i].first, last = spans[i].last; x < last; ++x) lists.values[next[x]++] = entry;
  }
  return lists;
}

}  // namespace snugfit
