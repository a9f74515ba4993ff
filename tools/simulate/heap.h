// A heap that splits and joins holes, and grows at its end when no hole fits.
#pragma once

#include <set>
#include <tuple>

#include "tools/simulate/allocator.h"
#include "tools/simulate/block_tree.h"

namespace snugfit {

// Which hole a request takes. Ties go to the lowest.
enum class Fit {
  kFirst,
  kBest,
  kWorst,
  kSegregated,  // any from the smallest size class whose holes all fit
  kCompacting,  // the first; if there is none, it slides all blocks down
};

class Heap final : public Allocator {
 public:
  Heap(Fit fit, Bytes limit) : Allocator(limit), fit_(fit) {}

  std::optional<Grant> allocate(const Request& request) override;
  void release(const Grant& grant) override;
  [[nodiscard]] Bytes offset_of(const Grant& grant) const override;
  [[nodiscard]] Bytes moved() const override { return moved_; }

 private:
  using Id = BlockTree::Id;
  using Hole = std::tuple<Bytes, Bytes, Id>;  // its size or size class, its start, and the block above it

  [[nodiscard]] Id find_hole(const Request& request) const;
  void compact();
  void list_hole(Id upper, Bytes start);
  void unlist_hole(Id upper, Bytes start);
  [[nodiscard]] std::optional<Hole> entry_for(Id upper, Bytes start) const;

  Fit fit_;
  BlockTree blocks_;
  std::set<Hole> holes_;  // only for the fits that go by size
  Bytes used_ = 0;
  Bytes moved_ = 0;
};

}  // namespace snugfit
