// Rounding, randomness and logarithms in integers, so that every platform and device makes the same decisions.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define SNUGFIT_HOST_DEVICE __host__ __device__
#else
#define SNUGFIT_HOST_DEVICE
#endif

namespace snugfit {

// The least number at or above `value` that is `phase` modulo `step`.
[[nodiscard]] SNUGFIT_HOST_DEVICE constexpr std::int64_t round_up(std::int64_t value, std::int64_t step,
                                                                  std::int64_t phase = 0) {
  const std::int64_t past = value - phase + step - 1;
  return ((step & (step - 1)) == 0 ? past & -step : past / step * step) + phase;
}

// A hash in which every bit depends on every bit of both arguments: the SplitMix64 generator.
[[nodiscard]] SNUGFIT_HOST_DEVICE constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t bits = seed + (value + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : seed_(mix(seed, 0)) {}
  constexpr std::uint64_t next() { return mix(seed_, ++count_); }
  // In [0, bound), for a positive bound.
  template <class Integer>
  constexpr Integer below(Integer bound) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(bound));
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

// What log_of() adds when its argument doubles.
inline constexpr int kLogOfTwo = 256;

// log2(value) * kLogOfTwo, to within 1% of a doubling, for a positive value.
[[nodiscard]] constexpr int log_of(std::int64_t value) {
  const int zeros = std::countl_zero(static_cast<std::uint64_t>(value));
  const int fraction = static_cast<int>((static_cast<std::uint64_t>(value) << zeros) >> 55) - 256;
  return (63 - zeros) * kLogOfTwo + fraction + ((fraction * (256 - fraction) * 89) >> 16);
}

}  // namespace snugfit
