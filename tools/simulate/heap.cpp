#include "tools/simulate/heap.h"

#include "core/util/integer_math.h"

namespace snugfit {

std::optional<Heap::Hole> Heap::entry_for(Id upper, Bytes start) const {
  const Bytes hole = blocks_.hole_below(upper);
  if (hole == 0 || fit_ == Fit::kFirst || fit_ == Fit::kWorst || fit_ == Fit::kCompacting) return std::nullopt;
  return Hole{fit_ == Fit::kSegregated ? hole - hole % class_step(hole) : hole, start, upper};
}

void Heap::list_hole(Id upper, Bytes start) {
  if (const auto entry = entry_for(upper, start)) holes_.insert(*entry);
}

void Heap::unlist_hole(Id upper, Bytes start) {
  if (const auto entry = entry_for(upper, start)) holes_.erase(*entry);
}

Heap::Id Heap::find_hole(const Request& request) const {
  const Bytes wanted = request.padded();
  if (fit_ == Fit::kFirst || fit_ == Fit::kCompacting) return blocks_.first_hole(wanted);
  if (fit_ == Fit::kWorst) return blocks_.first_hole(std::max(wanted, blocks_.widest_hole()));
  const auto found = holes_.lower_bound({wanted, 0, 0});
  return found == holes_.end() ? BlockTree::kNoBlock : std::get<Id>(*found);
}

// Each hole was left by one release, which pays for closing it.
void Heap::compact() {
  const Bytes end = blocks_.end();
  if (end == used_) return;
  moved_ = std::min(kUnlimited - 1, moved_ + (used_ - blocks_.hole_start(blocks_.first_hole(1))));
  while (blocks_.widest_hole() > 0) blocks_.set_hole(blocks_.first_hole(1), 0);
  blocks_.set_hole(BlockTree::kEnd, end - used_);
}

std::optional<Grant> Heap::allocate(const Request& request) {
  // A block that may move carries its padding with it.
  const bool moves = fit_ == Fit::kCompacting;
  const Bytes size = moves ? request.padded() : request.size;
  Id upper = find_hole(request);
  if (upper == BlockTree::kNoBlock) {
    upper = BlockTree::kEnd;
    // With a limit it compacts only to stay within it, and with none it compacts rather than grow.
    const bool cramped = limit() == kUnlimited || blocks_.hole_start(upper) + size > limit();
    if (moves && cramped && used_ + size <= limit()) compact();
  }
  const Bytes start = blocks_.hole_start(upper);
  const Bytes offset = moves ? start : round_up(start, request.alignment);
  if (!claim(offset + size)) return std::nullopt;
  unlist_hole(upper, start);
  if (offset + size > blocks_.end()) blocks_.set_hole(upper, offset + size - start);
  const Id block = blocks_.insert(upper, offset - start, size);
  list_hole(block, start);
  list_hole(upper, offset + size);
  used_ += size;
  return Grant{offset, size, block};
}

void Heap::release(const Grant& grant) {
  const Id upper = blocks_.above(grant.handle);
  const Bytes start = grant.offset - blocks_.hole_below(grant.handle);
  unlist_hole(grant.handle, start);
  unlist_hole(upper, grant.offset + grant.size);
  blocks_.erase(grant.handle, upper);
  list_hole(upper, start);
  used_ -= grant.size;
}

Bytes Heap::offset_of(const Grant& grant) const {
  return blocks_.hole_start(grant.handle) + blocks_.hole_below(grant.handle);
}

}  // namespace snugfit
