// Plays a problem's buffers to a run-time allocator, in order of time.
#pragma once

#include <vector>

#include "tools/metrics/fragmentation.h"
#include "tools/simulate/allocators.h"

namespace snugfit {

struct Replay {
  Bytes peak = 0;
  Bytes load = 0;  // the most bytes asked for at one time
  Usage at_peak;   // at the time when the peak is first reached
  std::size_t requests = 0;
  std::size_t failures = 0;  // a buffer that is refused is never live
  Bytes moved = 0;

  [[nodiscard]] std::optional<double> waste() const { return failures > 0 ? std::nullopt : waste_of(peak, load); }
  [[nodiscard]] double failure_rate() const {
    return requests == 0 ? 0 : static_cast<double>(failures) / static_cast<double>(requests);
  }
};

// Only lifetimes, sizes and alignments count. At one time releases come first, then requests in the problem's order.
class Trace {
 public:
  // Sizes and alignments are rounded up to multiples of `granule`. Any divisor that the alignments then share is used
  // in its place. The problem must outlive the trace.
  explicit Trace(const Problem& problem, Bytes granule = 1);

  [[nodiscard]] Replay replay(const AllocatorKind& kind, std::optional<Bytes> capacity) const;

  struct Played {
    std::vector<Grant> grants;  // with no offset if the buffer was refused, holds nothing or starts after `until`
    Time peak_time = 0;         // when the allocator last grew
  };
  // Without `until` it stops at the last request, since no release after that changes any figure.
  [[nodiscard]] Played play(Allocator& allocator, std::optional<Time> until = std::nullopt) const;

  [[nodiscard]] Request request_of(std::size_t buffer) const;
  // As events_in_order() gives them, without the buffers that hold nothing.
  [[nodiscard]] std::span<const std::uint32_t> events() const { return events_; }

 private:
  const Problem& problem_;
  Bytes granule_;
  Bytes load_ = 0;
  std::vector<std::uint32_t> events_;
};

}  // namespace snugfit
