#include "test/support/brute_force.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string>
#include <unordered_set>

namespace snugfit::test {
namespace {

// One bit a byte, one word a time step.
using Bitmap = std::array<std::uint64_t, kBruteForceSteps>;

std::uint64_t bits(Bytes low, Bytes high) { return ((std::uint64_t{1} << (high - low)) - 1) << low; }

std::vector<Bitmap> shapes_of(const Problem& problem) {
  std::vector<Bitmap> shapes(problem.buffers());
  for (std::size_t b = 0; b < problem.buffers(); ++b) {
    for (Time t = problem.lower[b]; t < problem.upper[b]; ++t) shapes[b][t] = bits(0, problem.size[b]);
  }
  for (const Gap& gap : problem.gaps) {
    for (Time t = gap.lower; t < gap.upper; ++t) shapes[gap.buffer][t] = bits(gap.low, gap.high);
  }
  return shapes;
}

class Enumeration {
 public:
  explicit Enumeration(const Problem& problem)
      : problem_(problem), shapes_(shapes_of(problem)), order_(problem.buffers()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t b) {
      return std::pair(problem.pin_of(b) == kNoOffset ? problem.lower[b] : -1, -problem.size[b]);
    });
  }

  bool fits(Bytes capacity) {
    capacity_ = capacity;
    dead_ends_.assign(order_.size(), {});
    return extend(0, {});
  }
  [[nodiscard]] bool gave_up() const { return steps_left_ < 0; }

 private:
  bool extend(std::size_t depth, const Bitmap& taken) {
    if (depth == order_.size()) return true;
    const std::size_t b = order_[depth];
    const Bytes pin = problem_.pin_of(b);
    // The buffers still to come start no earlier than this one, so what was taken before then no longer matters.
    std::u32string future;
    for (Time t = pin == kNoOffset ? problem_.lower[b] : 0; t < kBruteForceSteps; ++t) {
      if (taken[t] != 0)
        future += {static_cast<char32_t>(t), static_cast<char32_t>(taken[t]), static_cast<char32_t>(taken[t] >> 32)};
    }
    if (--steps_left_ < 0 || !dead_ends_[depth].insert(future).second) return false;
    for (Bytes offset = 0; offset + problem_.size[b] <= capacity_; offset += problem_.alignment_of(b)) {
      bool free = pin == kNoOffset || pin == offset;
      for (Time t = problem_.lower[b]; free && t < problem_.upper[b]; ++t)
        free = (taken[t] & (shapes_[b][t] << offset)) == 0;
      if (!free) continue;
      Bitmap next = taken;
      for (Time t = problem_.lower[b]; t < problem_.upper[b]; ++t) next[t] |= shapes_[b][t] << offset;
      if (extend(depth + 1, next)) return true;
    }
    return false;
  }

  const Problem& problem_;
  std::vector<Bitmap> shapes_;
  std::vector<std::size_t> order_;
  std::vector<std::unordered_set<std::u32string>> dead_ends_;
  Bytes capacity_ = 0;
  int steps_left_ = 10'000;
};

}  // namespace

Bytes brute_force_load(const Problem& problem) {
  std::array<Bytes, kBruteForceSteps> loads{};
  for (const Bitmap& shape : shapes_of(problem)) {
    for (Time t = 0; t < kBruteForceSteps; ++t) loads[t] += std::popcount(shape[t]);
  }
  return std::ranges::max(loads);
}

std::optional<Bytes> brute_force_optimum(const Problem& problem) {
  Enumeration enumeration(problem);
  for (Bytes capacity = brute_force_load(problem); capacity <= kBruteForceBytes && !enumeration.gave_up(); ++capacity) {
    if (enumeration.fits(capacity)) return capacity;
  }
  return std::nullopt;
}

}  // namespace snugfit::test
