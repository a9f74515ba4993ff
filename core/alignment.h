// Combines alignments.
#pragma once

#include <numeric>

#include "core/problem.h"

namespace snugfit {

// The least common multiple. Throws InvalidProblem past kMaxTotalBytes.
[[nodiscard]] inline Bytes common_alignment(Bytes a, Bytes b) {
  if (a == 1) return b;
  if (a / std::gcd(a, b) > kMaxTotalBytes / b) throw InvalidProblem("alignments combine to more than the limit");
  return std::lcm(a, b);
}

}  // namespace snugfit
