// Prices all of an item's offsets at once: each costs the sum over the barriers that it lies in.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/util/sort.h"
#include "solver/constraints/conflicts.h"

namespace snugfit {

template <class Entry>
void sort_rising(std::vector<Entry>& entries, Bytes Entry::*key) {
  constexpr std::size_t kRadixPays = 512;
  if (entries.size() >= kRadixPays) {
    sort_by(entries, key);
  } else {
    std::ranges::sort(entries, {}, key);
  }
}

template <class Price>
class PriceSweep {
 public:
  // Calls `visit(from, to, price)` on each run [from, to) of offsets below `end` that meet the same barriers, rising.
  // Returns the number of steps between runs, as a measure of the effort.
  template <class PriceOf, class Visit>
  std::size_t run(std::span<const Barrier> barriers, Bytes end, PriceOf price_of, Visit visit) {
    steps_.assign(1, {end, 0});
    for (const auto [from, to, other] : barriers) {
      const Price price = price_of(other);
      if (from < end) steps_.push_back({std::max<Bytes>(from, 0), price});
      if (to < end) steps_.push_back({std::max<Bytes>(to, 0), -price});
    }
    sort_rising(steps_, &Step::offset);
    Price price = 0;
    Bytes from = 0;
    for (const auto [to, change] : steps_) {
      if (from < to) visit(from, to, price);
      price += change;
      from = to;
    }
    return steps_.size();
  }

 private:
  // From this offset on, the price is higher by this much.
  struct Step {
    Bytes offset;
    Price change;
  };

  std::vector<Step> steps_;
};

}  // namespace snugfit
