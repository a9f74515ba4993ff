// Decides exactly whether an order stays within a limit, by a depth-first search over the sets of finished steps.
//
// It is the dynamic programme of Ahn et al., "Ordering Chaos" (2020), run lazily. The live bytes are a submodular
// function of the set, so steps that fit and leave no more live than before can be run at once, with no alternative, as
// in Tamaki's algorithm for directed pathwidth (2011).
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

// A search is quick to refute a limit if the trouble lies near the end that it starts from.
enum class Way : std::uint8_t { kForward, kBackward };

// Sets from which no order stays within a limit, by a hash of 128 bits. When it is full, it forgets some.
class DeadSets {
 public:
  struct Key {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    bool operator==(const Key&) const = default;
  };

  explicit DeadSets(Way way) : way_(way) {}

  [[nodiscard]] Way way() const { return way_; }
  // What is known stays true for a lower limit.
  void set_limit(Bytes limit);
  [[nodiscard]] Bytes limit() const { return limit_; }
  [[nodiscard]] bool contains(const Key& key) const { return !table_.empty() && table_[slot_of(key)] == key; }
  void insert(const Key& key);

 private:
  [[nodiscard]] std::size_t slot_of(const Key& key) const;

  Way way_;
  Bytes limit_ = -1;
  std::vector<Key> table_;
  std::size_t count_ = 0;
};

struct SetOutcome {
  Order order;  // empty if none was found
  bool refuted = false;
  Ticks ticks = 0;
};

// For the limit and the way of `dead`. The numbered order is tried first. `names` identify the steps, so that a later
// search of the same ones, however they are numbered, can go on from what this one has added to `dead`.
[[nodiscard]] SetOutcome search_sets(const LoadGraph& graph, std::span<const Index> names, DeadSets& dead, Ticks effort,
                                     const Interrupt& interrupt);

}  // namespace snugfit::order
