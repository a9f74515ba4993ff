// Keeps as much in one pool as will fit, at the least price. It chooses by load, and has the engine pack the choice.
// If that sticks out, it is trimmed, and priced ejection decides at the real addresses what else goes. Each turn goes
// on from the last. Only least_price() is a proof.
#pragma once

#include <optional>
#include <vector>

#include "solver/pools/pool_state.h"
#include "solver/pools/priced_ejection.h"
#include "solver/pools/spill_chooser.h"

namespace snugfit {

class PoolFiller {
 public:
  // The problem has one pool. `prices` has, for each buffer, what it costs to evict its alias group, or kMustStay.
  // `next_capacity` is the room that there is for what is evicted.
  PoolFiller(Problem problem, std::vector<Cost> prices, Bytes capacity, std::optional<Bytes> next_capacity);
  PoolFiller(const PoolFiller&) = delete;
  PoolFiller& operator=(const PoolFiller&) = delete;

  void improve(Budget budget, std::uint64_t seed);

  // No set of evictions costs less.
  [[nodiscard]] Cost least_price() const { return model_.oversized_price + chooser_.bound(); }
  // The offsets, with kNoOffset for what is evicted: for every buffer, unless all that must stay has found room.
  [[nodiscard]] std::vector<Bytes> plan() const;

 private:
  // The buffers that a choice keeps, and the lowest plan for them so far.
  struct Packing {
    Packing(const Problem& whole, std::vector<std::size_t> kept, Bytes capacity, Wide cost);

    std::vector<std::size_t> buffers;
    Problem problem;
    PoolState pool;
    Wide cost;
  };

  void choose(const std::vector<bool>& out, Wide cost, Budget& budget);
  void choose_only_what_must_stay(Budget& budget);
  [[nodiscard]] std::vector<bool> chosen_out() const;
  [[nodiscard]] std::vector<Bytes> packed() const;
  [[nodiscard]] std::vector<Bytes> trimmed(Budget& budget) const;
  void pack(Budget budget, std::uint64_t seed);
  [[nodiscard]] Filling priced(std::vector<Bytes> offsets) const;
  [[nodiscard]] bool may_eject(Budget& budget) const;
  void eject(std::vector<Bytes> offsets, Budget budget, std::uint64_t seed);
  [[nodiscard]] bool holds_what_must_stay() const;

  Problem problem_;
  std::vector<Cost> prices_;
  Bytes capacity_;
  AliasGroups groups_;
  SpillModel model_;
  SpillChooser chooser_;
  std::optional<Packing> packing_;
  std::optional<Lowered> lowered_;
  std::optional<Conflicts> conflicts_;
  std::optional<Filling> best_;
};

}  // namespace snugfit
