// What JSON calls a problem's buffers, pools or operators: their names, or their numbers if any name is missing or
// repeated.
#pragma once

#include <cstddef>
#include <string>

#include "core/problem.h"
#include "io/name_index.h"
#include "io/problem_columns.h"

namespace snugfit {

class JsonLabels {
 public:
  // The problem must outlive the labels.
  explicit JsonLabels(const Problem& problem) : problem_(problem), operator_names_(operator_names(problem.graph)) {
    for (const Pool& pool : problem.pools) pool_names_.push_back(pool.name);
    buffers_are_named_ = problem.names.size() != 0 && are_usable(problem.names);
    pools_are_named_ = are_usable(pool_names_);
    operators_are_named_ = are_usable(operator_names_);
  }

  // Each lasts until the next call of any.
  [[nodiscard]] std::string_view buffer(std::size_t index) {
    return buffers_are_named_ ? problem_.names[index] : number_ = std::to_string(index);
  }
  [[nodiscard]] std::string_view pool(PoolIndex index) {
    return pools_are_named_ ? pool_names_[index] : number_ = std::to_string(index);
  }
  [[nodiscard]] std::string_view step(std::size_t index) {
    return operators_are_named_ ? operator_names_[index] : number_ = std::to_string(index);
  }

 private:
  static bool are_usable(const Names& names) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (names[at].empty()) return false;
    }
    return !NameIndex(names).first_repeat();
  }

  const Problem& problem_;
  Names pool_names_;
  Names operator_names_;
  bool buffers_are_named_;
  bool pools_are_named_;
  bool operators_are_named_;
  std::string number_;
};

}  // namespace snugfit
