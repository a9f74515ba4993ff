// The problems of `snugfit generate mosaic`, which are solved quickly, with the plan that they were cut from.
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
