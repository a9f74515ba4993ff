// For tests that write out a small problem.
#pragma once

#include <vector>

#include "core/problem.h"

namespace snugfit::test {

inline void add_buffer(Problem& problem, Time lower, Time upper, Bytes size) {
  problem.lower.push_back(lower);
  problem.upper.push_back(upper);
  problem.size.push_back(size);
}

inline Problem live_at_once(const std::vector<Bytes>& sizes) {
  Problem problem;
  for (const Bytes size : sizes) add_buffer(problem, 0, 1, size);
  return problem;
}

}  // namespace snugfit::test
