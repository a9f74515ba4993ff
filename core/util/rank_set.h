// A set of small integers that finds a member's neighbours in a few word operations.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace snugfit {

// A 64-ary tree of bitsets: a bit is set when the word under it is not empty.
class RankSet {
 public:
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  // For members below `universe`, which is at most 2^36.
  explicit RankSet(std::size_t universe) {
    std::size_t total = 0;
    std::size_t width = universe;
    do {
      width = (width + 63) / 64;
      first_word_[levels_++] = total;
      total += width;
    } while (width > 1);
    words_.resize(total);
  }

  [[nodiscard]] bool contains(std::size_t rank) const { return (word(0, rank / 64) & bit(rank)) != 0; }

  void insert(std::size_t rank) {
    for (std::size_t level = 0; level < levels_; ++level, rank /= 64) word(level, rank / 64) |= bit(rank);
  }

  void erase(std::size_t rank) {
    std::uint64_t emptied = 1;
    for (std::size_t level = 0; level < levels_; ++level, rank /= 64) {
      std::uint64_t& bits = word(level, rank / 64);
      bits &= ~(emptied << rank % 64);
      emptied = bits == 0 ? 1 : 0;
    }
  }

  // The greatest member below `rank`, or kNone.
  [[nodiscard]] std::size_t below(std::size_t rank) const {
    return neighbour(
        rank, [](std::uint64_t own) { return own - 1; },
        [](std::uint64_t bits) { return 63 - std::countl_zero(bits); });
  }

  // The least member above `rank`, or kNone.
  [[nodiscard]] std::size_t above(std::size_t rank) const {
    return neighbour(
        rank, [](std::uint64_t own) { return ~(own | (own - 1)); },
        [](std::uint64_t bits) { return std::countr_zero(bits); });
  }

 private:
  static std::uint64_t bit(std::size_t rank) { return std::uint64_t{1} << rank % 64; }
  std::uint64_t& word(std::size_t level, std::size_t index) { return words_[first_word_[level] + index]; }
  [[nodiscard]] std::uint64_t word(std::size_t level, std::size_t index) const {
    return words_[first_word_[level] + index];
  }

  // Climbs until a word has a member on the wanted side, then descends along the nearest members.
  template <typename Side, typename Nearest>
  [[nodiscard]] std::size_t neighbour(std::size_t rank, Side side, Nearest nearest) const {
    for (std::size_t level = 0; level < levels_; ++level, rank /= 64) {
      const std::uint64_t candidates = word(level, rank / 64) & side(bit(rank));
      if (candidates == 0) continue;
      std::size_t found = rank / 64 * 64 + static_cast<std::size_t>(nearest(candidates));
      for (; level > 0; --level) found = found * 64 + static_cast<std::size_t>(nearest(word(level - 1, found)));
      return found;
    }
    return kNone;
  }

  std::vector<std::uint64_t> words_;
  std::array<std::size_t, 6> first_word_{};
  std::size_t levels_ = 0;
};

}  // namespace snugfit
