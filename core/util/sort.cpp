#include "core/util/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <numeric>

namespace snugfit {
namespace {

// An entry is 32 bits of key over a 32-bit index, so a pass moves eight bytes per element. Wider keys take two rounds.
using Entry = std::uint64_t;
constexpr int kIndexBits = 32;
constexpr int kRoundBits = 32;
constexpr int kMaxDigitBits = 11;     // the counters and the heads of their buckets stay in cache
constexpr std::size_t kFewKeys = 24;  // up to this many, a comparison sort is quicker

// The bits in which keys differ, once the least key is taken from each.
struct VaryingBits {
  std::uint64_t least = 0;
  int begin = 0;
  int end = 0;
};

VaryingBits varying_bits(std::span<const std::uint64_t> keys) {
  std::uint64_t least = keys[0];
  std::uint64_t greatest = keys[0];
  std::uint64_t differences = 0;
  for (const std::uint64_t key : keys) {
    least = std::min(least, key);
    greatest = std::max(greatest, key);
    differences |= key ^ keys[0];
  }
  return {least, std::countr_zero(differences), 64 - std::countl_zero(greatest - least)};
}

// Orders `entries` by one digit, through `spare`, and swaps the two. Moves nothing if the digit never varies.
void counting_pass(std::span<Entry>& entries, std::span<Entry>& spare, int shift, int bits) {
  const std::size_t buckets = std::size_t{1} << bits;
  const auto digit = [shift, buckets](Entry entry) { return (entry >> shift) & (buckets - 1); };
  std::array<std::uint32_t, std::size_t{1} << kMaxDigitBits> heads;
  std::fill_n(heads.begin(), buckets, 0);
  for (const Entry entry : entries) ++heads[digit(entry)];
  if (heads[digit(entries[0])] == entries.size()) return;
  std::exclusive_scan(heads.begin(), heads.begin() + buckets, heads.begin(), std::uint32_t{0});
  for (const Entry entry : entries) spare[heads[digit(entry)]++] = entry;
  std::swap(entries, spare);
}

void radix_sort(std::span<const std::uint64_t> keys, std::span<std::uint32_t> order) {
  const std::size_t count = keys.size();
  const VaryingBits varying = varying_bits(keys);
  // Many more buckets than keys would cost more to clear than they save in passes.
  const int widest_digit = std::min(kMaxDigitBits, 65 - std::countl_zero(std::uint64_t{count}));
  const auto storage = std::make_unique_for_overwrite<Entry[]>(2 * count);
  std::span<Entry> entries(storage.get(), count);
  std::span<Entry> spare(storage.get() + count, count);

  for (int begin = varying.begin; begin < varying.end; begin += kRoundBits) {
    for (std::size_t at = 0; at < count; ++at) {
      entries[at] = (keys[order[at]] - varying.least) >> begin << kIndexBits | order[at];
    }
    const int width = std::min(kRoundBits, varying.end - begin);
    const int passes = (width + widest_digit - 1) / widest_digit;
    const int digit_bits = (width + passes - 1) / passes;
    for (int bit = 0; bit < width; bit += digit_bits) counting_pass(entries, spare, kIndexBits + bit, digit_bits);
    for (std::size_t at = 0; at < count; ++at) order[at] = static_cast<std::uint32_t>(entries[at]);
  }
}

}  // namespace

std::vector<std::uint32_t> sorted_order(std::span<const std::uint64_t> keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (keys.size() <= kFewKeys) {
    std::ranges::sort(order, {}, [&](std::uint32_t at) { return std::pair(keys[at], at); });
  } else if (!std::is_sorted(keys.begin(), keys.end())) {
    radix_sort(keys, order);
  }
  return order;
}

}  // namespace snugfit
