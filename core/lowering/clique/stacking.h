// The lowest peak of a few buffers that are all live together, where some may overlap. It tries every order of offsets.
#pragma once

#include <algorithm>
#include <array>

#include "core/lowering/clique/sharing.h"

namespace snugfit::clique {

class Stacking {
 public:
  static constexpr std::size_t kMost = 5;

  void add(Bytes size) {
    sizes_[count_] = size;
    rise_[count_].fill(size);
    level_[count_] = 1U << count_;
    ++count_;
  }

  // As a may_share entry does. An exclusion is a distance of 0, both ways.
  void allow(Index buffer, Index other, Bytes distance) {
    if (distance >= 0) rise_[buffer][other] = std::min(rise_[buffer][other], distance);
    if (distance > 0) return;
    level_[buffer] |= 1U << other;
    level_[other] |= 1U << buffer;
  }

  [[nodiscard]] Bytes lowest(Meter& meter) const { return lowest((1U << count_) - 1, {}, 0, kNoPeak, meter); }

 private:
  using Set = unsigned;
  using Offsets = std::array<Bytes, kMost>;
  static constexpr Bytes kNoPeak = 2 * kMaxTotalBytes;
  static constexpr Ticks kTicksPerLayer = 30;

  // Gives the next offset to each subset of `waiting` in turn. `floor` is the least offset left to each buffer.
  Bytes lowest(Set waiting, const Offsets& floor, Bytes peak, Bytes best, Meter& meter) const {
    if (waiting == 0) return peak;
    for (Set layer = waiting; layer != 0; layer = (layer - 1) & waiting) {
      meter.left -= kTicksPerLayer;
      Bytes offset = 0;
      Bytes largest = 0;
      bool allowed = true;
      for (std::size_t buffer = 0; buffer < count_; ++buffer) {
        if ((layer >> buffer & 1) == 0) continue;
        allowed = allowed && (layer & ~level_[buffer]) == 0;
        offset = std::max(offset, floor[buffer]);
        largest = std::max(largest, sizes_[buffer]);
      }
      const Bytes top = std::max(peak, offset + largest);
      if (allowed && top < best) {
        best = std::min(best, lowest(waiting & ~layer, raised(floor, layer, offset), top, best, meter));
      }
    }
    return best;
  }

  [[nodiscard]] Offsets raised(Offsets floor, Set layer, Bytes offset) const {
    for (std::size_t buffer = 0; buffer < count_; ++buffer) {
      for (std::size_t other = 0; (layer >> buffer & 1) != 0 && other < count_; ++other) {
        floor[other] = std::max(floor[other], offset + rise_[buffer][other]);
      }
    }
    return floor;
  }

  std::size_t count_ = 0;
  Offsets sizes_{};
  std::array<Offsets, kMost> rise_{};  // how far above the first the second must start, if it starts above it at all
  std::array<Set, kMost> level_{};     // those that may start at the same offset
};

}  // namespace snugfit::clique
