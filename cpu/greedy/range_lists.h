// Many short lists of sorted, disjoint address ranges in one arena. As vectors they would take nearly twice the memory,
// and the heap would keep it afterwards.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "core/effort.h"
#include "core/lowering/instance.h"

namespace snugfit {

class RangeLists {
 public:
  explicit RangeLists(std::size_t lists) : lists_(lists) {}

  [[nodiscard]] std::span<const AddressRange> operator[](std::size_t index) const {
    return {lists_[index].ranges, lists_[index].size};
  }

  // Joins it to the ranges that it touches. Returns the effort.
  Ticks add(std::size_t index, AddressRange range) {
    List& list = lists_[index];
    AddressRange* const end = list.ranges + list.size;
    AddressRange* const first = std::ranges::lower_bound(list.ranges, end, range.low, {}, &AddressRange::high);
    AddressRange* last = first;
    while (last != end && last->low <= range.high) ++last;
    if (first == last) {
      insert(list, first - list.ranges, range);
    } else {
      *first = {std::min(first->low, range.low), std::max(last[-1].high, range.high)};
      if (last - first == 1) return kTicksPerAddition;
      list.size = std::shift_left(first + 1, end, last - first - 1) - list.ranges;
    }
    return kTicksPerAddition + (end - last) / 4;
  }

  // Other lists may then use its room.
  void clear(std::size_t index) { release(std::exchange(lists_[index], {})); }

 private:
  static constexpr Ticks kTicksPerAddition = 30;

  struct List {
    AddressRange* ranges = nullptr;
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;  // 0, or a power of two
  };

  void insert(List& list, std::ptrdiff_t at, AddressRange range) {
    const List old = list;
    if (old.size == old.capacity) {
      list.capacity = std::max(2 * old.capacity, 1U);
      list.ranges = allocate(list.capacity);
      std::copy_n(old.ranges, at, list.ranges);
    }
    std::copy_backward(old.ranges + at, old.ranges + old.size, list.ranges + ++list.size);
    list.ranges[at] = range;
    if (list.ranges != old.ranges) release(old);
  }

  AddressRange* allocate(std::uint32_t capacity) {
    std::vector<AddressRange*>& spare = spare_[std::countr_zero(capacity)];
    if (spare.empty()) return std::pmr::polymorphic_allocator<AddressRange>(&arena_).allocate(capacity);
    AddressRange* const ranges = spare.back();
    spare.pop_back();
    return ranges;
  }

  void release(const List& list) {
    if (list.capacity > 0) spare_[std::countr_zero(list.capacity)].push_back(list.ranges);
  }

  std::pmr::monotonic_buffer_resource arena_{std::pmr::new_delete_resource()};
  std::array<std::vector<AddressRange*>, 32> spare_;  // by the logarithm of the capacity
  std::vector<List> lists_;
};

}  // namespace snugfit
