// Ranges of sections, no two of which meet.
#pragma once

#include <map>

#include "core/lowering/instance.h"

namespace snugfit {

class DisjointRanges {
 public:
  // Adds the range unless it meets another, and says whether it did.
  bool try_add(SectionRange range) {
    const auto next = first_by_last_.upper_bound(range.first);
    if (next != first_by_last_.end() && next->second < range.last) return false;
    first_by_last_.emplace_hint(next, range.last, range.first);
    return true;
  }

 private:
  std::map<Section, Section> first_by_last_;
};

}  // namespace snugfit
