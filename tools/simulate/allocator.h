// A run-time allocator: it sees one request at a time and knows nothing of the future.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "core/problem.h"

namespace snugfit {

// The address space of an allocator that has no capacity.
inline constexpr Bytes kUnlimited = 2 * kMaxTotalBytes;

// A block that holds the requested bytes at some multiple of their alignment.
struct Grant {
  Bytes offset = kNoOffset;
  Bytes size = 0;
  std::uint32_t handle = 0;  // the allocator's own
};

struct Request {
  Bytes size = 0;  // positive, and a multiple of the granule
  Bytes alignment = 1;
  Bytes granule = 1;  // divides every size and alignment

  // Enough to hold an aligned buffer, wherever the block starts.
  [[nodiscard]] Bytes padded() const { return size + alignment - granule; }
};

class Allocator {
 public:
  explicit Allocator(Bytes limit) : limit_(std::min(limit, kUnlimited)) {}
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  // Nothing if the block would pass the limit. Both take O(log n).
  virtual std::optional<Grant> allocate(const Request& request) = 0;
  virtual void release(const Grant& grant) = 0;

  // For an allocator that moves blocks: where this one is now, and the bytes copied so far.
  [[nodiscard]] virtual Bytes offset_of(const Grant& grant) const { return grant.offset; }
  [[nodiscard]] virtual Bytes moved() const { return 0; }

  // The highest address that it has ever claimed.
  [[nodiscard]] Bytes peak() const { return peak_; }

 protected:
  [[nodiscard]] Bytes limit() const { return limit_; }
  // Returns false, and claims nothing, if `end` is past the limit.
  bool claim(Bytes end) {
    if (end <= limit_) peak_ = std::max(peak_, end);
    return end <= limit_;
  }

 private:
  Bytes limit_;
  Bytes peak_ = 0;
};

// The distance between size classes near `size`: there are four to each doubling.
[[nodiscard]] constexpr Bytes class_step(Bytes size) {
  return std::max<Bytes>(1, static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(size)) / 4));
}

}  // namespace snugfit
