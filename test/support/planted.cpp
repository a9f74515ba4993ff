#include "test/support/planted.h"

#include <numeric>
#include <utility>

#include "tools/generate/generate.h"

namespace snugfit::test {

Planted::Planted(int buffers, std::uint64_t seed) {
  Generated made = generate({Shape::kMosaic, static_cast<std::size_t>(buffers), seed});
  problem = std::move(made.problem);
  offsets = std::move(made.witness);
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
