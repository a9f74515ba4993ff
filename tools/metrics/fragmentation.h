// How broken up a pool's free bytes are, at its peak and on average.
#pragma once

#include <vector>

#include "tools/metrics/timeline.h"

namespace snugfit {

// The free blocks whose sizes lie from `from`, a power of two, up to twice that.
struct FreeBlocks {
  Bytes from = 0;
  std::size_t count = 0;
  Bytes bytes = 0;
};

struct Snapshot {
  Usage usage;
  std::vector<FreeBlocks> histogram;  // rising, without the empty classes
  std::vector<std::size_t> holdings;  // those live, lowest first
};

struct Fragmentation {
  std::vector<Usage> timeline;  // one entry for each time at which a buffer starts or ends
  Snapshot at_peak;             // the fullest of the moments that reach highest
  Bytes load = 0;               // the most bytes live at one time
  // Weighted by time, from the first start to the last end.
  double mean_internal = 0;
  double mean_external = 0;
  double mean_utilisation = 0;
};

[[nodiscard]] Snapshot snapshot_of(const Layout& layout, Time time);

// O(n log n).
[[nodiscard]] Fragmentation fragmentation_of(const Layout& layout);

}  // namespace snugfit
