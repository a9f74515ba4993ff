// For tests that write out a small problem.
#pragma once

#include "core/problem.h"

namespace snugfit::test {

inline void add_buffer(Problem& problem, Time lower, Time upper, Bytes size) {
  problem.lower.push_back(lower);
  problem.upper.push_back(upper);
  problem.size.push_back(size);
}

}  // namespace snugfit::test
