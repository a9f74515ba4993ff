#include "cpu/cdcl/stacks.h"

#include <algorithm>
#include <limits>

namespace snugfit::cdcl {

void Stacks::add(std::vector<Slab> slabs) {
  std::vector<Side> read;
  for (const Slab& slab : slabs) read.insert(read.end(), {slab.offset, negated(slab.offset), slab.present.side});
  agenda.add(read);
  stacks_.push_back(std::move(slabs));
}

// The slabs within [start, end) leave too little room there for `pushed`, so it lies above them all.
bool Stacks::push_above(const Range& pushed, Value start, Value end, Domains& domains) {
  const auto within = [&](const Range& range) { return &range != &pushed && range.start >= start && range.end <= end; };
  Value top = start;
  for (const Range& range : ranges_) top += within(range) ? range.slab.high - range.slab.low : 0;
  const Value too_low = top + pushed.slab.high - pushed.slab.low - 1;
  causes_.assign({pushed.slab.present, {pushed.slab.offset, start - pushed.slab.low}});
  for (const Range& range : ranges_) {
    const auto& [offset, low, high, present] = range.slab;
    if (within(range)) causes_.insert(causes_.end(), {present, {offset, start - low}, at_most(offset, too_low - high)});
  }
  return domains.raise({pushed.slab.offset, top - pushed.slab.low}, domains.state(causes_));
}

// Raises lower bounds only. propagate() mirrors the slabs to lower the upper ones.
bool Stacks::find_edges(Domains& domains) {
  std::ranges::sort(ranges_, [](const Range& a, const Range& b) {
    return a.start != b.start ? a.start < b.start : a.slab.offset < b.slab.offset;
  });
  ends_.resize(ranges_.size());
  std::ranges::transform(ranges_, ends_.begin(), &Range::end);
  std::ranges::sort(ends_);
  ends_.erase(std::unique(ends_.begin(), ends_.end()), ends_.end());
  domains.ticks += (30 + 4 * std::ssize(ends_)) * std::ssize(ranges_);
  for (const Value end : ends_) {
    Value size = 0;
    for (const Range& range : ranges_) size += range.end <= end ? range.slab.high - range.slab.low : 0;
    // Of the sets that start no higher than the slab in hand, the one that reaches highest.
    Value start = 0;
    Value top = std::numeric_limits<Value>::min();
    for (const Range& range : ranges_) {
      if (size > 0 && range.start + size > top) {
        start = range.start;
        top = start + size;
      }
      const Value own = range.slab.high - range.slab.low;
      if (range.end <= end) {
        if (top > end) return push_above(range, start, end, domains);
        size -= own;
      } else if (top > range.start && top + own > end && !push_above(range, start, end, domains)) {
        return false;
      }
    }
  }
  return true;
}

bool Stacks::propagate(Domains& domains) {
  const std::vector<Slab>& slabs = stacks_[agenda.take()];
  for (const bool upside_down : {false, true}) {
    ranges_.clear();
    for (Slab slab : slabs) {
      if (!domains.holds(slab.present)) continue;
      if (upside_down) slab = {negated(slab.offset), -slab.high, -slab.low, slab.present};
      ranges_.push_back({domains.lowest(slab.offset) + slab.low, domains.highest(slab.offset) + slab.high, slab});
    }
    if (!find_edges(domains)) return false;
  }
  return true;
}

}  // namespace snugfit::cdcl
