// Lowers the peak load of one graph by reordering its steps, and raises a bound that holds for all orders.
//
// The graph is fused, and split where all paths pass one step. Each round gives numbered tasks to the highest stretches
// of the order: annealing and exact search in windows, and cuts and exact search in whole parts, which also prove.
#pragma once

#include <array>
#include <optional>

#include "core/util/integer_math.h"
#include "solver/budget.h"
#include "solver/order/fusion.h"
#include "solver/order/set_search.h"

namespace snugfit::order {

class OrderSearch {
 public:
  // Starts from the numbered order. The graph must outlive the search.
  OrderSearch(const LoadGraph& graph, Budget& budget);

  // Rounds, until one has spent `effort` or the search is settled.
  void run(Bytes enough, Ticks effort, Budget& budget);
  // Lowers the loads that come near `top`, or near the peak if there is none, and raises no peak.
  void loosen(std::optional<Bytes> top, Ticks effort, Budget& budget);

  [[nodiscard]] bool is_settled(Bytes enough) const { return peak_ <= std::max(bound_, enough); }
  [[nodiscard]] Bytes peak() const { return peak_; }
  [[nodiscard]] Bytes bound() const { return bound_; }
  [[nodiscard]] Order order() const { return fusion_.unfused(order_); }

 private:
  enum class Method : std::uint8_t { kAnneal, kCut, kSets };
  struct Task {
    Method method = Method::kAnneal;
    Range range;
    std::uint64_t seed = 0;
    Index pivot = kNone;       // of a cut
    DeadSets* dead = nullptr;  // of an exact search that goes on from earlier rounds
  };
  struct Finding {
    Order order;  // for the task's range, or empty
    Summit summit;
    Bytes bound = 0;  // among the orders of that range
    Ticks ticks = 0;
  };

  [[nodiscard]] const LoadGraph& graph() const { return fusion_.graph(); }
  void set_order(Order order);
  void try_list_schedules(Budget& budget);
  [[nodiscard]] Range part_at(Index position) const;
  [[nodiscard]] std::vector<Index> highest_positions(Bytes floor) const;
  void add_cut_task(Index summit, Bytes floor, std::vector<Task>& tasks);
  void add_proof_tasks(Index summit, Bytes floor, std::vector<Task>& tasks);
  void add_window_tasks(std::span<const Index> highest, std::vector<Task>& tasks);
  [[nodiscard]] Finding perform(const Task& task, Bytes floor, Ticks effort, Ticks most,
                                const Interrupt& interrupt) const;
  void run_round(Bytes floor, Ticks most, Budget& budget);

  const LoadGraph& whole_;
  Fusion fusion_;
  std::vector<Index> splits_;
  Random random_;

  Order order_;
  std::vector<Index> positions_;
  Profile profile_;
  Bytes peak_ = 0;
  Bytes bound_ = 0;

  bool has_tried_lists_ = false;
  std::int64_t rounds_ = 0;
  int stalls_ = 0;            // rounds since the summit fell
  std::vector<bool> is_cut_;  // by step
  Ticks cut_ticks_ = 0;
  Ticks all_ticks_ = 0;
  Ticks ticks_since_loosening_ = 0;
  // For one byte under the peak, and for the goal or halfway to the bound.
  std::array<DeadSets, 2> just_below_{DeadSets(Way::kForward), DeadSets(Way::kBackward)};
  std::array<DeadSets, 2> far_below_ = just_below_;
};

}  // namespace snugfit::order
