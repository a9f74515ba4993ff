// Small problems with a known optimum. Random ones almost always fit their load, which tests no pruning rule, so
// these are bred by mutating those that do not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/problem.h"

namespace snugfit::test {

struct Traits {
  bool alignment = false;
  bool pins = false;
  bool gaps = false;
  bool windows = false;
};

struct Specimen {
  Problem problem;
  Bytes optimum = 0;
  Bytes load = 0;
};

// Distinct problems, until `above_load` of them have an optimum above their load. About as many do not.
[[nodiscard]] std::vector<Specimen> breed(Traits traits, int above_load, std::uint64_t seed);

// The problem as a CSV file, for a failure's message.
[[nodiscard]] std::string describe(const Problem& problem);

}  // namespace snugfit::test
