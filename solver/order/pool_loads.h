// The loads that matter to a graph problem, each with a search of its own: one for each pool, and one for their sum.
//
// Their bounds hold for the peaks of every plan in every order. Their orders are only suggestions, still to be placed.
#pragma once

#include <deque>
#include <optional>

#include "solver/order/load_model.h"
#include "solver/order/order_search.h"
#include "solver/order/steering.h"

namespace snugfit::order {

class PoolLoads {
 public:
  // Steps are the positions in `given`. The problem, `given` and the objective must outlive this.
  PoolLoads(const Problem& problem, std::span<const std::size_t> given, const Objective& objective, Budget& budget);

  // Searches with about `effort` in all. With none, it takes only the first steps, which are linear.
  void run(Ticks effort, Budget& budget);
  // The orders that have become better since the last call.
  [[nodiscard]] std::vector<Order> suggest(Ticks effort, Budget& budget);
  // An order like `from`, which may be easier to place, and whose load allows a total peak of `most`.
  [[nodiscard]] Order variant(const Order& from, Bytes most, Ticks effort, Budget& budget);
  // Loads that were within the capacities have given no plan, so from now on they should leave more room.
  void leave_more_room() { misses_ = std::min(misses_ + 1, kMostMisses); }
  // With one pool: sets out to prove this peak, if only the padding at the top is in doubt.
  void question_padding(Bytes peak, Budget& budget);

  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] Bytes bound_of(PoolIndex pool) const;
  [[nodiscard]] Bytes total_bound() const;
  // From the bytes that cannot all lie in the pools that they prefer.
  [[nodiscard]] Cost spill_bound() const;
  // The lowest total peak that an order found so far could have, going by its load.
  [[nodiscard]] Bytes lowest_total() const;
  // A graph whose load, less `total_allowance()`, is at most the total peak of any plan in that order.
  [[nodiscard]] const LoadGraph& total_graph() const { return views_.front().model.graph; }
  [[nodiscard]] Bytes total_allowance() const { return views_.front().padding - views_.front().reserved; }

 private:
  static constexpr PoolIndex kAllPools = -1;
  static constexpr int kMostMisses = 4;

  struct View {
    PoolIndex pool = kAllPools;
    LoadModel model;
    Bytes reserved = 0;
    Bytes unit = 1;     // all offsets are multiples of this, and sizes are rounded up to it
    Bytes padding = 0;  // the most of that rounding that a peak may lack
    Bytes least = 0;    // load, by the first step and by each step alone
    bool proves = false;
    bool guides = false;
    std::optional<OrderSearch> search{};
    Bytes suggested = kSky;  // the peak of the last order that suggest() returned

    [[nodiscard]] Bytes bound() const;
  };

  // Each byte of the total load beyond `room` costs at least `cost` / `bytes` in spills.
  struct Overflow {
    Bytes room = 0;
    Cost cost = 0;
    Bytes bytes = 1;
  };

  [[nodiscard]] Overflow find_overflow() const;
  View& add_view(PoolIndex pool, Counting counting, std::optional<Bytes> padding = std::nullopt);
  void add_views(PoolIndex pool);
  [[nodiscard]] std::optional<Bytes> room_of(const View& view) const;
  [[nodiscard]] Bytes enough_for(const View& view) const;
  [[nodiscard]] bool spills(const View& view) const { return is_flexible_ && view.pool != kAllPools && view.guides; }
  [[nodiscard]] bool is_open(const View& view) const;
  [[nodiscard]] Order near_given(Order order, Ticks effort, Budget& budget) const;

  const Problem& problem_;
  std::span<const std::size_t> given_;
  std::optional<Bytes> limit_;
  bool minimizes_peak_;
  bool is_flexible_;
  Overflow overflow_;
  Random random_;
  std::deque<View> views_;  // the first proves the total
  std::size_t lasting_views_ = 0;
  int misses_ = 0;
  std::int64_t variants_ = 0;
};

}  // namespace snugfit::order
