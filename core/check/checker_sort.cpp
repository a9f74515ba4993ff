#include "core/check/checker_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

namespace snugfit::checking {
namespace {

using Indices = std::vector<std::uint32_t>;
using Words = std::span<std::uint64_t>;

constexpr std::size_t kFewKeys = 32;
constexpr int kWidestDigit = 11;

// Calls `put` with each word and its place in a stable order by one digit.
void distribute(Words words, int shift, int width, auto put) {
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
  std::array<std::uint32_t, 1 << kWidestDigit> next;
  std::fill_n(next.begin(), mask + 1, 0);
  for (const std::uint64_t word : words) ++next[word >> shift & mask];
  std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), 0U);
  for (const std::uint64_t word : words) put(word, next[word >> shift & mask]++);
}

// A radix sort of words that hold a key above an index.
void sort_packed(Words words, Words spare, int key_bits, int index_bits, Indices& indices) {
  const int widest = std::min(kWidestDigit, index_bits);
  const int digits = (key_bits + widest - 1) / widest;
  const int width = (key_bits + digits - 1) / digits;
  int shift = index_bits;
  for (; shift + width < index_bits + key_bits; shift += width) {
    distribute(words, shift, width, [&spare](std::uint64_t word, std::uint32_t place) { spare[place] = word; });
    std::swap(words, spare);
  }
  const std::uint64_t index_mask = (std::uint64_t{1} << index_bits) - 1;
  distribute(words, shift, width, [&](std::uint64_t word, std::uint32_t place) { indices[place] = word & index_mask; });
}

// Packs each key with its index, less the bits that all keys have in common. False if that takes more than a word.
bool sort_by_radix(std::span<const std::int64_t> keys, Indices& indices) {
  const auto least = static_cast<std::uint64_t>(std::ranges::min(keys));
  std::uint64_t used = 0;
  for (const std::int64_t key : keys) used |= static_cast<std::uint64_t>(key) - least;
  const int zeros = std::countr_zero(used);
  const auto key_bits = static_cast<int>(std::bit_width(used >> zeros));
  const auto index_bits = static_cast<int>(std::bit_width(keys.size()));
  if (key_bits + index_bits > 64) return false;
  const auto memory = std::make_unique_for_overwrite<std::uint64_t[]>(2 * keys.size());
  const Words words(memory.get(), keys.size());
  for (std::size_t index = 0; index < words.size(); ++index) {
    words[index] = (static_cast<std::uint64_t>(keys[index]) - least) >> zeros << index_bits | index;
  }
  sort_packed(words, {memory.get() + keys.size(), keys.size()}, key_bits, index_bits, indices);
  return true;
}

// Linear if the keys are in order already.
void sort_by_insertion(std::span<const std::int64_t> keys, Indices& indices) {
  for (std::uint32_t index = 0; index < keys.size(); ++index) {
    auto place = indices.begin() + index;
    for (; place != indices.begin() && keys[place[-1]] > keys[index]; --place) *place = place[-1];
    *place = index;
  }
}

}  // namespace

Indices indices_by_key(std::span<const std::int64_t> keys) {
  Indices indices(keys.size());
  if (keys.size() <= kFewKeys || std::ranges::is_sorted(keys)) {
    sort_by_insertion(keys, indices);
  } else if (!sort_by_radix(keys, indices)) {
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::stable_sort(indices, {}, [keys](std::uint32_t index) { return keys[index]; });
  }
  return indices;
}

}  // namespace snugfit::checking
