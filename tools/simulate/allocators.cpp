#include "tools/simulate/allocators.h"

#include <array>
#include <map>
#include <set>

#include "core/lowering/instance.h"
#include "tools/simulate/heap.h"

namespace snugfit {
namespace {

// Rounded up to a power of two times the granule.
Bytes doubled_size(Bytes size, Bytes granule) {
  return granule * static_cast<Bytes>(std::bit_ceil(static_cast<std::uint64_t>(size / granule)));
}

// Blocks are powers of two, split in halves and joined only with their other half.
class Buddy final : public Allocator {
 public:
  explicit Buddy(Bytes limit) : Allocator(limit) {}

  std::optional<Grant> allocate(const Request& request) override {
    const Bytes granule = request.granule;
    // A block is aligned to its own size.
    const bool natural = doubled_size(request.alignment, granule) == request.alignment;
    const Bytes size = doubled_size(natural ? std::max(request.size, request.alignment) : request.padded(), granule);
    if (free_.lower_bound({size, 0}) == free_.end() && !open_block(size, granule)) return std::nullopt;
    const auto found = free_.lower_bound({size, 0});
    const auto [whole, offset] = *found;
    free_.erase(found);
    for (Bytes half = whole / 2; half >= size; half /= 2) free_.emplace(half, offset + half);
    claim(offset + size);
    return Grant{offset, size};
  }

  void release(const Grant& grant) override {
    Bytes offset = grant.offset;
    for (Bytes size = grant.size;; size *= 2) {
      const Bytes buddy = offset / size % 2 == 0 ? offset + size : offset - size;
      if (free_.erase({size, buddy}) == 0) {
        free_.emplace(size, offset);
        return;
      }
      offset = std::min(offset, buddy);
    }
  }

 private:
  // The arena is a row of ever smaller powers of two. Each is opened only when those below it fail, since it would
  // otherwise attract small requests and raise the peak.
  bool open_block(Bytes least, Bytes granule) {
    const Bytes size =
        granule * static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>((limit() - opened_) / granule)));
    if (size < least) return false;
    free_.emplace(size, opened_);
    opened_ += size;
    return true;
  }

  Bytes opened_ = 0;
  std::set<std::pair<Bytes, Bytes>> free_;  // size and offset
};

// Each size class has slabs of equal slots. Slabs come from a first-fit heap, and go back when they are empty.
class Slabs final : public Allocator {
 public:
  explicit Slabs(Bytes limit) : Allocator(limit), heap_(Fit::kFirst, limit) {}

  std::optional<Grant> allocate(const Request& request) override {
    const Bytes granules = request.padded() / request.granule;
    const Bytes size = round_up(granules, class_step(granules)) * request.granule;
    auto open = open_.lower_bound({size, 0});
    if (open == open_.end() || open->first.first != size) {
      const Bytes slots =
          std::max<Bytes>(1, kPage / size);  // NOLINT(clang-analyzer-core.DivideZero): sizes are positive
      const std::optional<Grant> room = heap_.allocate({slots * size, request.granule, request.granule});
      if (!room) return std::nullopt;
      claim(heap_.peak());
      slabs_.resize(std::max<std::size_t>(slabs_.size(), room->handle + 1));
      slabs_[room->handle] = {*room};
      open = open_.emplace(std::pair(size, room->offset), room->handle).first;
    }
    Slab& slab = slabs_[open->second];
    if (slab.freed.empty()) slab.freed.push_back(slab.room.offset + slab.used);
    const Grant grant{slab.freed.back(), size, open->second};
    slab.freed.pop_back();
    slab.used += size;
    if (slab.used == slab.room.size) open_.erase(open);
    return grant;
  }

  void release(const Grant& grant) override {
    Slab& slab = slabs_[grant.handle];
    slab.freed.push_back(grant.offset);
    slab.used -= grant.size;
    if (slab.used > 0) {
      open_.try_emplace({grant.size, slab.room.offset}, grant.handle);
    } else {
      open_.erase({grant.size, slab.room.offset});
      heap_.release(slab.room);
    }
  }

 private:
  static constexpr Bytes kPage = 4096;

  struct Slab {
    Grant room;
    Bytes used = 0;
    std::vector<Bytes> freed{};
  };

  Heap heap_;
  std::vector<Slab> slabs_;                                // by their handles in the heap
  std::map<std::pair<Bytes, Bytes>, std::uint32_t> open_;  // those with a free slot, by slot size and offset
};

// A free list for each power of two. A block keeps its size for ever.
class FixedPools final : public Allocator {
 public:
  explicit FixedPools(Bytes limit) : Allocator(limit) {}

  std::optional<Grant> allocate(const Request& request) override {
    const Bytes size = doubled_size(request.padded(), request.granule);
    std::vector<Bytes>& pool = free_[size];
    if (pool.empty()) {
      if (size > limit() - peak()) return std::nullopt;
      pool.push_back(peak());
      claim(peak() + size);
    }
    const Grant grant{pool.back(), size};
    pool.pop_back();
    return grant;
  }

  void release(const Grant& grant) override { free_[grant.size].push_back(grant.offset); }

 private:
  std::map<Bytes, std::vector<Bytes>> free_;
};

// Only ever moves up, and starts again when nothing is live.
class Bump final : public Allocator {
 public:
  explicit Bump(Bytes limit) : Allocator(limit) {}

  std::optional<Grant> allocate(const Request& request) override {
    const Bytes offset = round_up(next_, request.alignment);
    if (!claim(offset + request.size)) return std::nullopt;
    next_ = offset + request.size;
    ++live_;
    return Grant{offset, request.size};
  }

  void release(const Grant& /*grant*/) override {
    if (--live_ == 0) next_ = 0;
  }

 private:
  Bytes next_ = 0;
  std::size_t live_ = 0;
};

template <class Kind, auto... Settings>
std::unique_ptr<Allocator> make(Bytes limit) {
  return std::make_unique<Kind>(Settings..., limit);
}

constexpr std::array kKinds{
    AllocatorKind{"first-fit", make<Heap, Fit::kFirst>},
    AllocatorKind{"best-fit", make<Heap, Fit::kBest>},
    AllocatorKind{"worst-fit", make<Heap, Fit::kWorst>},
    AllocatorKind{"segregated", make<Heap, Fit::kSegregated>},
    AllocatorKind{"buddy", make<Buddy>},
    AllocatorKind{"slab", make<Slabs>},
    AllocatorKind{"fixed-pools", make<FixedPools>},
    AllocatorKind{"bump", make<Bump>},
    AllocatorKind{"compacting", make<Heap, Fit::kCompacting>},
};

}  // namespace

std::span<const AllocatorKind> allocator_kinds() { return kKinds; }

}  // namespace snugfit
