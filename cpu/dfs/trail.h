// An undo log for the search's innermost loops: its capacity is checked once per loop, not per entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace snugfit {

// The most that a trail or a stack reserves before use. A solve may hold over a hundred searches.
inline constexpr std::size_t kMostReservedBytes = 64 << 10;

// Small searches reserve what they expect to need, which saves them from copying. Large ones grow with their use.
template <class Entry>
[[nodiscard]] constexpr std::size_t first_capacity(std::size_t expected) {
  return std::min(expected, kMostReservedBytes / sizeof(Entry));
}

template <class Entry>
class Trail {
 public:
  explicit Trail(std::size_t expected) : capacity_(first_capacity<Entry>(expected)), entries_(allocate(capacity_)) {}

  [[nodiscard]] std::size_t bytes() const { return capacity_ * sizeof(Entry); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Entry& operator[](std::size_t index) const { return entries_[index]; }

  // Where up to `most` entries can be written. keep_until() then says how many were.
  [[nodiscard]] Entry* room_for(std::size_t most) {
    if (size_ + most > capacity_) [[unlikely]]
      grow(size_ + most);
    return entries_.get() + size_;
  }
  void keep_until(const Entry* end) { size_ = end - entries_.get(); }

  void push(const Entry& entry) {
    *room_for(1) = entry;
    ++size_;
  }
  void truncate(std::size_t size) { size_ = size; }

  // Hands the entries past `size` to `undo`, latest first, and forgets them.
  template <class Undo>
  void unwind(std::size_t size, Undo undo) {
    const Entry* const stop = entries_.get() + size;
    for (const Entry* entry = entries_.get() + size_; entry != stop;) undo(*--entry);
    size_ = size;
  }

 private:
  using Entries = std::unique_ptr<Entry[]>;  // NOLINT(modernize-avoid-c-arrays)

  static Entries allocate(std::size_t capacity) {
    return std::make_unique_for_overwrite<Entry[]>(capacity);  // NOLINT(modernize-avoid-c-arrays)
  }
  [[gnu::noinline]] void grow(std::size_t needed) {
    const std::size_t capacity = needed + needed / 2;
    Entries larger = allocate(capacity);
    std::copy_n(entries_.get(), size_, larger.get());
    entries_ = std::move(larger);
    capacity_ = capacity;
  }

  std::size_t capacity_;
  Entries entries_;
  std::size_t size_ = 0;
};

}  // namespace snugfit
