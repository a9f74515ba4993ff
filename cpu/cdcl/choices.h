// The Boolean variables that the search decides. The most active in recent conflicts goes first (VSIDS, from Chaff),
// and takes the value that it last had (phase saving: Pipatsrisawat and Darwiche, 2007). This only orders the search.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/tuning.h"
#include "cpu/cdcl/domains.h"

namespace snugfit::cdcl {

class Choices {
  static constexpr std::int64_t kFirstBump = 1 << 12;                  // large enough to grow in integers
  static constexpr std::int64_t kLargestBump = std::int64_t{1} << 44;  // past this, all activities are scaled down
  static constexpr int kShrinkBits = 32;                               // by this many bits

 public:
  void grow(Side sides) { entries_.resize(sides / 2); }

  void add(Side variable) {
    entries_[variable / 2].is_choice = true;
    reopen(variable);
  }
  void prefer(Literal literal) { entries_[literal.side / 2].preferred = literal.side % 2 == 0; }

  // Backtracking has undone the side's bound: saves its phase, and puts it back in the heap.
  void reopen(Side side) {
    Entry& entry = entries_[side / 2];
    if (!entry.is_choice) return;
    entry.preferred = side % 2 == 0;
    if (entry.position >= 0) return;
    heap_.push_back(0);
    rise(side / 2, static_cast<int>(heap_.size()) - 1);
  }

  void bump(Side side) {
    Entry& entry = entries_[side / 2];
    entry.activity += bump_;
    if (entry.position >= 0) rise(side / 2, entry.position);
  }
  void decay() {
    bump_ += bump_ / tuning::kCdclActivityMemory;
    if (bump_ < kLargestBump) return;
    bump_ >>= kShrinkBits;
    for (Entry& entry : entries_) entry.activity >>= kShrinkBits;
  }

  // Nothing if all are decided.
  std::optional<Literal> next(Domains& domains) {
    for (; !heap_.empty(); pop()) {
      const Literal yes{2 * heap_[0], 1};
      domains.ticks += 40;
      if (!domains.holds(yes) && !domains.fails(yes)) return entries_[heap_[0]].preferred ? yes : ~yes;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    std::int64_t activity = 0;
    int position = -1;  // in the heap
    bool is_choice = false;
    bool preferred = false;
  };

  void put(int variable, int position) {
    heap_[position] = variable;
    entries_[variable].position = position;
  }
  [[nodiscard]] std::int64_t activity_at(int position) const { return entries_[heap_[position]].activity; }

  void rise(int variable, int position) {
    for (; position > 0 && activity_at((position - 1) / 2) < entries_[variable].activity;
         position = (position - 1) / 2) {
      put(heap_[(position - 1) / 2], position);
    }
    put(variable, position);
  }

  // The hole at the top sinks to the bottom, and the last entry rises from there.
  void pop() {
    entries_[heap_[0]].position = -1;
    const int last = heap_.back();
    heap_.pop_back();
    if (heap_.empty()) return;
    int hole = 0;
    for (int child = 1; child < std::ssize(heap_); child = 2 * hole + 1) {
      if (child + 1 < std::ssize(heap_) && activity_at(child + 1) > activity_at(child)) ++child;
      put(heap_[child], hole);
      hole = child;
    }
    rise(last, hole);
  }

  std::vector<Entry> entries_;  // by variable
  std::vector<int> heap_;
  std::int64_t bump_ = kFirstBump;
};

}  // namespace snugfit::cdcl
