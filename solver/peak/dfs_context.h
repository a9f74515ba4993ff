// What all the exact searches of one instance share.
#pragma once

#include <algorithm>

#include "core/tuning.h"
#include "cpu/dfs/valley_search.h"

namespace snugfit {

struct DfsContext {
  explicit DfsContext(const Instance& instance) : space(instance) {}

  // Of the slots that a turn offers, how many searches of one improver fit in memory. The space must have been built.
  [[nodiscard]] int affordable(int slots) const {
    const std::int64_t bytes = (*space).bytes_per_search();
    return static_cast<int>(
        std::min<std::int64_t>(std::max<std::int64_t>(tuning::kDfsBytesPerImprover / 8 / bytes, 2), slots));
  }

  LazySearchSpace space;
  Nogoods nogoods;
  const Guide* guide = nullptr;  // the branching order that the ladder's first worker has learned, once it has run
};

}  // namespace snugfit
