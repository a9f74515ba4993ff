// A set of finished steps, which grows and shrinks at its end, with what each other step would free if it ran next.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

class Frontier {
 public:
  explicit Frontier(const LoadGraph& graph)
      : graph_(graph), live_(graph.start), waiting_(graph.size()), freed_(graph.size()), unread_(graph.holds.size()) {
    for (Index step = 0; step < graph.size(); ++step)
      waiting_[step] = static_cast<Index>(graph.predecessors[step].size());
    for (Index hold = 0; hold < graph.readers.rows(); ++hold) {
      for (const Read& reader : graph.readers[hold]) unread_[hold].toggle(reader, 1);
      if (unread_[hold].count == 1) credit(hold, 1);
    }
  }

  [[nodiscard]] const Order& done() const { return done_; }
  // For a search that takes a BackFrontier as well.
  [[nodiscard]] static Index step_of(Index number) { return number; }
  [[nodiscard]] const Order& order() const { return done_; }
  [[nodiscard]] std::span<const Index> next_of(Index step) const { return graph_.successors[step]; }

  [[nodiscard]] Bytes live() const { return live_; }
  [[nodiscard]] bool is_ready(Index step) const { return waiting_[step] == 0; }
  [[nodiscard]] Bytes load_of(Index step) const { return live_ + graph_.steps[step].rise(freed_[step]); }
  [[nodiscard]] Bytes change_of(Index step) const { return graph_.steps[step].change(freed_[step]); }

  // Calls `touched` for each step that has become ready, or is ready and now frees more.
  template <class Touched>
  void run(Index step, Touched touched) {
    done_.push_back(step);
    live_ += change_of(step);
    waiting_[step] = kDone;
    for (const auto [hold, release] : graph_.reads[step]) {
      unread_[hold].toggle({step, release}, -1);
      if (unread_[hold].count != 1) continue;
      credit(hold, 1);
      if (is_ready(unread_[hold].steps)) touched(unread_[hold].steps);
    }
    for (const Index next : graph_.successors[step]) {
      if (--waiting_[next] == 0) touched(next);
    }
  }

  void undo() {
    const Index step = done_.back();
    done_.pop_back();
    for (const Index next : graph_.successors[step]) ++waiting_[next];
    for (const auto [hold, release] : graph_.reads[step]) {
      if (unread_[hold].count == 1) credit(hold, -1);
      unread_[hold].toggle({step, release}, 1);
    }
    waiting_[step] = 0;
    live_ -= change_of(step);
  }

 private:
  static constexpr Index kDone = -1;

  // A hold's readers that have not run. Exclusive or leaves the last of them in plain sight.
  struct Unread {
    Index count = 0;
    Index steps = 0;
    Index releases = 0;

    void toggle(Read reader, Index more) {
      count += more;
      steps ^= reader.index;
      releases ^= static_cast<Index>(reader.release);
    }
  };

  void credit(Index hold, int sign) {
    const Unread& last = unread_[hold];
    freed_[last.steps].add(static_cast<Release>(last.releases), sign * graph_.holds[hold].bytes);
  }

  const LoadGraph& graph_;
  Order done_;
  Bytes live_;
  std::vector<Index> waiting_;  // by step: for how many predecessors
  std::vector<Freed> freed_;
  std::vector<Unread> unread_;
};

}  // namespace snugfit::order
