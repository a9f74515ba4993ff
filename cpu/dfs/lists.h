// Tables that list something under each section that it covers.
#pragma once

#include <limits>
#include <new>
#include <numeric>
#include <span>
#include <vector>

#include "core/lowering/instance.h"
#include "core/util/lists.h"
#include "core/util/sort.h"

namespace snugfit {

// Narrows a position to an Index. Throws std::bad_alloc if it does not fit, since no table may be that large.
[[nodiscard]] inline Index list_start(std::int64_t values) {
  if (values > std::numeric_limits<Index>::max()) throw std::bad_alloc();
  return static_cast<Index>(values);
}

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
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin(),
                   [](std::int64_t before, Index length) { return list_start(before + length); });
  lists.values.resize(lists.starts[sections]);
  std::vector<Index> next = lists.starts;
  for (const std::uint32_t i : sorted_order(keys)) {
    const Value entry = value(static_cast<Index>(i));
    for (Section x = spans[i].first, last = spans[i].last; x < last; ++x) lists.values[next[x]++] = entry;
  }
  return lists;
}

}  // namespace snugfit
