// Radix sorting by integer keys, for the passes over all buffers that show in a profile. Elsewhere, use the standard
// sorts.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace snugfit {

// The indices of `keys` in ascending order of key; equal keys keep their order. Takes fewer than 2^32 keys.
[[nodiscard]] std::vector<std::uint32_t> sorted_order(std::span<const std::uint64_t> keys);

// A key that sorts as the signed value does.
[[nodiscard]] constexpr std::uint64_t signed_key(std::int64_t value) {
  return static_cast<std::uint64_t>(value) ^ (std::uint64_t{1} << 63);
}

// A stable sort by a signed integer key, lowest first. It computes each key once.
template <class Values, class Key>
void sort_by(Values& values, Key key) {
  std::vector<std::uint64_t> keys(values.size());
  for (std::size_t at = 0; at < keys.size(); ++at) keys[at] = signed_key(std::invoke(key, values[at]));
  const std::vector<std::uint32_t> order = sorted_order(keys);
  std::vector unsorted(std::make_move_iterator(values.begin()), std::make_move_iterator(values.end()));
  for (std::size_t at = 0; at < order.size(); ++at) values[at] = std::move(unsorted[order[at]]);
}

// The starts and ends of `count` lifetimes, in order of time, and ends first. Start i is i + count, and end i is i.
template <class Lifetime>
[[nodiscard]] std::vector<std::uint32_t> events_in_order(std::size_t count, Lifetime lifetime) {
  std::vector<std::uint64_t> keys(2 * count);
  for (std::size_t at = 0; at < count; ++at) {
    const auto [lower, upper] = lifetime(at);
    keys[at] = signed_key(upper);
    keys[at + count] = signed_key(lower);
  }
  return sorted_order(keys);
}

}  // namespace snugfit
