// An order in which steps can be moved, at a cost in proportion to the distance.
#pragma once

#include "core/util/integer_math.h"
#include "solver/order/load_graph.h"

namespace snugfit::order {

// Of a step, between two positions.
struct Move {
  Index from = 0;
  Index to = 0;

  [[nodiscard]] Range range() const { return {std::min(from, to), std::max(from, to) + 1}; }
};

class Sequence {
 public:
  Sequence(const LoadGraph& graph, Order order);

  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] Index position_of(Index step) const { return positions_[step]; }
  [[nodiscard]] const std::vector<Bytes>& loads() const { return profile_.load; }
  [[nodiscard]] Ticks ticks() const { return ticks_; }
  // For a step near the position `focus`, to go as far as it freely can, or by any distance. Needs two steps.
  [[nodiscard]] Move draw_move(Index focus, Random& random) const;

  // Pushes along the steps on the way that are tied to the moved one, and returns the loads that the move's range
  // would have. Either accept() or reject() must follow.
  std::span<const Bytes> propose(Move move);
  void accept();
  void reject();

 private:
  struct Handover {
    Index hold = 0;
    Read from;
  };
  struct Effect {
    Bytes rise = 0;
    Bytes change = 0;
  };

  // The furthest position that the step at `from` can take without passing one that it is tied to.
  [[nodiscard]] Index reach(Index from, bool later) const;
  void push_later(Index from, Index to);
  void push_earlier(Index from, Index to);
  void set_last_reader(Index hold, Read reader);
  void credit(Index hold, int sign);

  const LoadGraph& graph_;
  Order order_;
  std::vector<Index> positions_;
  Profile profile_;
  std::vector<Read> last_reader_;  // by hold
  // By step.
  std::vector<Freed> freed_;
  std::vector<Effect> effects_;
  std::vector<std::int64_t> pushed_at_;  // the number of the last proposal that pushed it

  std::int64_t proposals_ = 0;
  Range range_;
  Order pushed_;
  Order trial_;  // from range_.begin on
  std::vector<Bytes> trial_loads_;
  std::vector<Handover> handovers_;
  Ticks ticks_ = 0;
};

}  // namespace snugfit::order
