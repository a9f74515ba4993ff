// Keeps as much in one pool as will fit. It chooses by load, has the engine pack the choice, and offers the holes that
// are left to all the rest. Where the packing sticks out, it leaves that much more room and chooses again.
// Every offset is found free before it is taken, so a filling is valid whatever the packing was. Only least_price() is
// a proof, and it uses no lowering that is stricter than the problem.
#pragma once

#include <vector>

#include "core/lowering/lowering.h"
#include "solver/budget.h"

namespace snugfit {

class PoolFiller {
 public:
  // The problem has one pool. `prices` has, for each buffer, what it costs to evict its alias group, or kMustStay.
  PoolFiller(const Problem& problem, std::vector<Cost> prices, Bytes capacity);

  // No set of evictions costs less.
  [[nodiscard]] Cost least_price() const;

  // The offsets, with kNoOffset for what is evicted. They pass the capacity only if what must stay does.
  [[nodiscard]] std::vector<Bytes> fill(Budget budget, std::uint64_t seed);

 private:
  struct Filling {
    Offsets offsets;  // by block
    bool overflows = false;
    Cost price = 0;
    Ticks ticks = 0;
  };

  [[nodiscard]] std::vector<Cost> block_prices(const Lowered& lowered) const;
  [[nodiscard]] Offsets pack(const std::vector<bool>& evicted, Budget& budget) const;
  [[nodiscard]] Filling place(const Offsets& packed, Budget& budget) const;
  bool make_room(const Offsets& packed, std::vector<Height>& room) const;

  const Problem& problem_;
  std::vector<Cost> buffer_prices_;
  Bytes capacity_;
  Lowered lowered_;
  std::vector<Cost> prices_;  // by block
  Height height_;             // the capacity
};

}  // namespace snugfit
