// Lists the blocks or obstacles that meet a range of sections, in time proportional to their number.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "core/lowering/instance.h"

namespace snugfit {

template <class Span>
class SpanIndex {
 public:
  // The spans must be in order of first section, and outlive the index.
  explicit SpanIndex(std::span<const Span> spans)
      : spans_(spans), leaves_(std::bit_ceil(spans.size() / kBucket + 1)), latest_end_(2 * leaves_) {
    for (std::size_t at = 0; at < spans.size(); ++at) {
      Section& end = latest_end_[leaves_ + at / kBucket];
      end = std::max(end, spans[at].last);
    }
    for (std::size_t node = leaves_; node-- > 1;)
      latest_end_[node] = std::max(latest_end_[2 * node], latest_end_[2 * node + 1]);
  }

  // Calls `visit` with the index of each, in order.
  template <class Visit>
  void for_meeting(SectionRange range, Visit visit) const {
    const std::size_t end = std::ranges::lower_bound(spans_, range.last, {}, &Span::first) - spans_.begin();
    descend(1, 0, leaves_ * kBucket, end, range.first, visit);
  }

 private:
  static constexpr std::size_t kBucket = 8;

  template <class Visit>
  void descend(std::size_t node, std::size_t begin, std::size_t count, std::size_t end, Section after,
               Visit& visit) const {
    if (begin >= end || latest_end_[node] <= after) return;
    if (node < leaves_) {
      descend(2 * node, begin, count / 2, end, after, visit);
      descend(2 * node + 1, begin + count / 2, count / 2, end, after, visit);
      return;
    }
    for (std::size_t at = begin; at < std::min(begin + count, end); ++at) {
      if (spans_[at].last > after) visit(static_cast<Index>(at));
    }
  }

  std::span<const Span> spans_;
  std::size_t leaves_;
  std::vector<Section> latest_end_;
};

}  // namespace snugfit
