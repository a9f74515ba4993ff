// Large problems with a known optimum: a packing with no waste at its start, from which the offsets are dropped.
// Unlike the near-perfect jigsaws of `snugfit generate planted`, they are small in bytes and can be solved quickly.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.h"

namespace snugfit::test {

struct Planted {
  static constexpr Bytes kOptimum = 1024;

  Planted(int buffers, std::uint64_t seed);

  // Each adds constraints that the planted offsets meet, so the optimum stays.
  Planted& align();
  Planted& pin();
  Planted& open_gaps();

  Problem problem;
  std::vector<Bytes> offsets;
};

}  // namespace snugfit::test
