// An undo log for the search's innermost loops: room is made once a loop, not once an entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace snugfit {

template <class Entry>
class Trail {
 public:
  // Pages that are never written are never touched, so room to spare costs less than a move would.
  explicit Trail(std::size_t expected = 0) : entries_(allocate(expected)), capacity_(expected) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Entry& operator[](std::size_t index) const { return entries_[index]; }

  // Where up to `most` entries can be written. keep_until() then says how many were.
  [[nodiscard]] Entry* room_for(std::size_t most) {
    if (size_ + most > capacity_) grow(2 * (size_ + most));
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
  void grow(std::size_t capacity) {
    Entries larger = allocate(capacity);
    std::copy_n(entries_.get(), size_, larger.get());
    entries_ = std::move(larger);
    capacity_ = capacity;
  }

  Entries entries_;
  std::size_t capacity_;
  std::size_t size_ = 0;
};

}  // namespace snugfit
