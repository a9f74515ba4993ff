// Combines alignments.
#pragma once

#include <numeric>
#include <optional>
#include <string>

#include "core/problem.h"

namespace snugfit {

// The least common multiple of two alignments, or nothing if it is above `most`.
[[nodiscard]] inline std::optional<Bytes> checked_lcm(Bytes a, Bytes b, Bytes most) {
  const Bytes factor = b <= 1 ? 1 : b / std::gcd(a, b);
  return a > most / factor ? std::nullopt : std::optional(a * factor);
}

// The least alignment that gives both. Throws InvalidProblem past kMaxTotalBytes.
[[nodiscard]] inline Bytes common_alignment(Bytes a, Bytes b) {
  if (const std::optional<Bytes> both = checked_lcm(a, b, kMaxTotalBytes)) return *both;
  throw InvalidProblem("the alignments " + std::to_string(a) + " and " + std::to_string(b) +
                       " combine to more than 2^61 bytes");
}

}  // namespace snugfit
