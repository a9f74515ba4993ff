// How an arena's bytes divide into live, padding and free at one time.
#pragma once

#include "core/problem.h"

namespace snugfit {

// The arena from `time` until the next change: live + padding + free + reserved bytes make up the whole.
struct Usage {
  Time time = 0;
  Bytes live = 0;     // a byte that buffers share counts once
  Bytes padding = 0;  // lost to rounding, and held by no buffer
  Bytes free = 0;
  Bytes largest_free = 0;
  Bytes top = 0;  // the end of the highest live buffer

  [[nodiscard]] double internal() const { return share(padding, live + padding); }
  [[nodiscard]] double external() const { return share(free - largest_free, free); }
  [[nodiscard]] double utilisation() const { return share(live, live + padding + free); }
  bool operator==(const Usage&) const = default;

 private:
  static double share(Bytes part, Bytes whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  }
};

}  // namespace snugfit
