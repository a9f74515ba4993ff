// Some rows of an optional column.
#pragma once

#include <cstddef>
#include <vector>

namespace snugfit {

// The column's values at `rows`, in that order. An empty column stays empty.
template <class Value, class Rows>
[[nodiscard]] std::vector<Value> gather_column(const std::vector<Value>& column, const Rows& rows) {
  std::vector<Value> gathered(column.empty() ? 0 : rows.size());
  for (std::size_t at = 0; at < gathered.size(); ++at) gathered[at] = column[rows[at]];
  return gathered;
}

}  // namespace snugfit
