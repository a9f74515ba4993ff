// Matches the entries of a plan to a problem's buffers.
#pragma once

#include <optional>
#include <string_view>

#include "io/name_index.h"

namespace snugfit {

class BufferMatcher {
 public:
  explicit BufferMatcher(const Problem& problem) : names_(problem.names) {}

  std::optional<std::size_t> find(std::string_view id) {
    // Plans mostly keep the problem's order, and then no index is built.
    if (expected_ < names_.size() && names_[expected_] == id) return expected_++;
    if (!index_) index_.emplace(names_);
    const std::optional<std::size_t> buffer = index_->find(id);
    if (buffer) expected_ = *buffer + 1;
    return buffer;
  }

 private:
  const Names& names_;
  std::optional<NameIndex> index_;
  std::size_t expected_ = 0;
};

}  // namespace snugfit
