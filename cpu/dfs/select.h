// A filtered loop that tests without branching, for conditions that the processor would often mispredict.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/lowering/instance.h"

namespace snugfit {

// Calls `visit` on each index in [begin, end) that passes `test`, in order. Up to 64 tests run ahead of the visits.
template <class Test, class Visit>
void for_each_where(Index begin, Index end, Test test, Visit visit) {
  for (; begin < end; begin += 64) {
    std::uint64_t passed = 0;
    for (Index index = std::min(begin + 64, end); index-- > begin;) {
      passed = 2 * passed + static_cast<std::uint64_t>(test(index));
    }
    for (; passed != 0; passed &= passed - 1) visit(begin + std::countr_zero(passed));
  }
}

}  // namespace snugfit
