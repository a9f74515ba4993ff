#include "test/support/planted.h"

#include <algorithm>
#include <numeric>

#include "core/util/integer_math.h"

namespace snugfit::test {

Planted::Planted(int buffers, std::uint64_t seed) {
  Random random(seed);
  std::vector<Time> free_from(kOptimum);
  for (Time now = 0; std::ssize(offsets) < buffers; ++now) {
    for (Bytes low = 0, high = 0; low < kOptimum; low = std::max(high, low + 1)) {
      const Bytes limit = std::min(kOptimum, low + 1 + random.below(16 << random.below(5)));
      for (high = low; high < limit && free_from[high] <= now;) ++high;
      if (high == low) continue;
      const Time stride = 1 << random.below(1 + random.below(9));
      const Time upper = (now / stride + 1 + random.below(3)) * stride;
      std::fill(free_from.begin() + low, free_from.begin() + high, upper);
      if (now > 0 && random.below(16) == 0) continue;
      problem.lower.push_back(now);
      problem.upper.push_back(upper);
      problem.size.push_back(high - low);
      offsets.push_back(low);
    }
  }
}

Planted& Planted::align() {
  for (const Bytes offset : offsets) problem.alignment.push_back(std::gcd(offset, 12));
  return *this;
}

Planted& Planted::pin() {
  problem.pin.assign(offsets.size(), kNoOffset);
  for (std::size_t buffer = 0; buffer < offsets.size(); buffer += 50) problem.pin[buffer] = offsets[buffer];
  return *this;
}

Planted& Planted::open_gaps() {
  for (std::size_t buffer = 0; buffer < offsets.size(); buffer += 7) {
    const Time lower = problem.lower[buffer];
    const Time upper = problem.upper[buffer];
    const Bytes size = problem.size[buffer];
    if (upper - lower < 3) continue;
    const bool keeps_a_window = buffer % 2 == 0 && size > 2;
    problem.gaps.push_back({buffer, lower + 1, upper - 1, keeps_a_window ? 1 : 0, keeps_a_window ? size - 1 : 0});
  }
  return *this;
}

}  // namespace snugfit::test
