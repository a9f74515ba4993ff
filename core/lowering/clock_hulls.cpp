#include "core/lowering/clock_hulls.h"

#include <algorithm>
#include <numeric>

#include "core/util/sort.h"
#include "core/util/wide.h"

namespace snugfit {

// Time counts the starts, in the order of one possible run. A buffer lasts until the last start that does not wait for
// its end, which is one that is behind that end on some stream.
std::vector<Hull> clock_hulls(const Clocks& clocks, std::span<const std::size_t> buffers) {
  std::vector<std::uint64_t> starts(buffers.size());
  std::vector<std::uint64_t> ends(buffers.size());
  for (std::size_t at = 0; at < buffers.size(); ++at) {
    const std::span<const Time> start = clocks.lower_of(buffers[at]);
    const Wide sum = std::accumulate(start.begin(), start.end(), Wide{0});
    starts[at] = signed_key(static_cast<Time>(sum / std::ssize(start)));
  }
  std::vector<Hull> hulls(buffers.size());
  Time now = 0;
  for (const std::uint32_t at : sorted_order(starts)) {
    hulls[at] = {now, now + 1};
    ++now;
  }
  for (std::size_t stream = 0; stream < clocks.streams; ++stream) {
    for (std::size_t at = 0; at < buffers.size(); ++at) {
      starts[at] = signed_key(clocks.lower_of(buffers[at])[stream]);
      ends[at] = signed_key(clocks.upper_of(buffers[at])[stream]);
    }
    const std::vector<std::uint32_t> by_start = sorted_order(starts);
    auto next = by_start.begin();
    Time until = 0;
    for (const std::uint32_t ending : sorted_order(ends)) {
      for (; next != by_start.end() && starts[*next] < ends[ending]; ++next)
        until = std::max(until, hulls[*next].lower + 1);
      hulls[ending].upper = std::max(hulls[ending].upper, until);
    }
  }
  return hulls;
}

}  // namespace snugfit
