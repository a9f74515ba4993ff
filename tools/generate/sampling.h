// Random draws in integers, since floating-point logarithms differ from one platform to the next.
#pragma once

#include <utility>

#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit {

// One, in the fixed point of the next two functions.
inline constexpr std::int64_t kFixedOne = 1 << 16;

// The natural logarithm of a positive value, to within 0.01.
[[nodiscard]] constexpr std::int64_t fixed_log(std::int64_t value) {
  constexpr std::int64_t kLnTwo = 45'426;
  return log_of(value) * kLnTwo / kLogOfTwo;
}

// Close to a standard normal draw: twelve uniform draws add up to a mean of six and a variance of one.
[[nodiscard]] constexpr std::int64_t fixed_normal(Random& random) {
  std::int64_t sum = -6 * kFixedOne;
  for (int draw = 0; draw < 12; ++draw) sum += random.below(kFixedOne);
  return sum;
}

// So that the order of the rows says nothing about how they were made.
inline void shuffle_rows(Generated& made, Random& random) {
  for (std::size_t left = made.problem.buffers(); left > 1; --left) {
    const std::size_t other = random.below(left);
    for (auto* column : {&made.problem.lower, &made.problem.upper, &made.problem.size, &made.witness}) {
      if (!column->empty()) std::swap((*column)[left - 1], (*column)[other]);
    }
  }
}

}  // namespace snugfit
