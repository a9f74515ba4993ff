// A priority queue of indices with 1,024 priorities, in constant time and with no allocation. Within one priority, the
// last in is the first out.
#pragma once

#include <bit>
#include <cstdint>

#include "core/lowering/instance.h"

namespace snugfit {

// It has no constructor, so that it can lie in a GPU's shared memory: call clear() first. The lists run through
// storage of the caller's, one index per element.
class BucketQueue {
 public:
  static constexpr int kBucketBits = 10;
  static constexpr int kBuckets = 1 << kBucketBits;

  SNUGFIT_HOST_DEVICE void clear() {
    used_words_ = 0;
    for (std::uint32_t& word : used_buckets_) word = 0;
    for (Index& first : first_) first = kNone;
  }

  [[nodiscard]] SNUGFIT_HOST_DEVICE bool empty() const { return used_words_ == 0; }

  SNUGFIT_HOST_DEVICE void push(int bucket, Index element, Index& next) {
    next = first_[bucket];
    first_[bucket] = element;
    used_buckets_[bucket / 32] |= 1U << (bucket % 32);
    used_words_ |= 1U << (bucket / 32);
  }

  // Takes from the lowest bucket. `next_of` returns what push() stored for an element.
  template <class NextOf>
  SNUGFIT_HOST_DEVICE Index pop(NextOf next_of) {
    const int word = lowest_bit(used_words_);
    const int bucket = word * 32 + lowest_bit(used_buckets_[word]);
    const Index element = first_[bucket];
    first_[bucket] = next_of(element);
    used_buckets_[word] &= used_buckets_[word] - (first_[bucket] == kNone ? 1 : 0);
    used_words_ &= used_words_ - (used_buckets_[word] == 0 ? 1 : 0);
    return element;
  }

 private:
  SNUGFIT_HOST_DEVICE static int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
  }

  std::uint32_t used_words_;
  std::uint32_t used_buckets_[kBuckets / 32];
  Index first_[kBuckets];
};

}  // namespace snugfit
