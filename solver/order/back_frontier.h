// A Frontier for time run backwards: the set holds the steps that run last. They are numbered from the end too.
#pragma once

#include "solver/order/load_graph.h"

namespace snugfit::order {

class BackFrontier {
 public:
  explicit BackFrontier(const LoadGraph& graph)
      : graph_(graph),
        live_(graph.start),
        waiting_(graph.size()),
        freed_(graph.size()),
        readers_in_(graph.holds.size()) {
    for (Index step = 0; step < graph.size(); ++step) {
      waiting_[step] = static_cast<Index>(graph.successors[step].size());
      for (const auto [hold, release] : graph.reads[step]) freed_[step].add(release, graph.holds[hold].bytes);
      live_ += graph.steps[step].kept;
    }
    for (const Hold& hold : graph.holds) live_ -= hold.bytes;
  }

  // From the graph's numbering to this one, and back.
  [[nodiscard]] Index step_of(Index number) const { return graph_.size() - 1 - number; }
  [[nodiscard]] const Order& done() const { return done_; }
  [[nodiscard]] Order order() const {
    Order order(done_.size());
    std::transform(done_.rbegin(), done_.rend(), order.begin(), [&](Index number) { return step_of(number); });
    return order;
  }
  [[nodiscard]] std::span<const Index> next_of(Index number) const { return graph_.predecessors[step_of(number)]; }
  [[nodiscard]] Bytes live() const { return live_; }
  [[nodiscard]] bool is_ready(Index number) const { return waiting_[step_of(number)] == 0; }
  [[nodiscard]] Bytes change_of(Index number) const {
    return -graph_.steps[step_of(number)].change(freed_[step_of(number)]);
  }
  [[nodiscard]] Bytes load_of(Index number) const {
    return live_ + change_of(number) + graph_.steps[step_of(number)].rise(freed_[step_of(number)]);
  }

  // Calls `touched` for each step that has become ready.
  template <class Touched>
  void run(Index number, Touched touched) {
    done_.push_back(number);
    live_ += change_of(number);
    for (const Read& read : graph_.reads[step_of(number)]) {
      if (readers_in_[read.index]++ == 0) credit(read.index, -1);
    }
    for (const Index earlier : next_of(number)) {
      if (--waiting_[earlier] == 0) touched(step_of(earlier));
    }
  }

  void undo() {
    const Index number = done_.back();
    done_.pop_back();
    for (const Index earlier : next_of(number)) ++waiting_[earlier];
    for (const Read& read : graph_.reads[step_of(number)]) {
      if (--readers_in_[read.index] == 0) credit(read.index, 1);
    }
    live_ -= change_of(number);
  }

 private:
  void credit(Index hold, int sign) {
    for (const auto [step, release] : graph_.readers[hold]) freed_[step].add(release, sign * graph_.holds[hold].bytes);
  }

  const LoadGraph& graph_;
  Order done_;
  Bytes live_;
  // By step of the graph.
  std::vector<Index> waiting_;     // for how many successors
  std::vector<Freed> freed_;       // if it ran just before the set
  std::vector<Index> readers_in_;  // by hold: how many are in the set
};

}  // namespace snugfit::order
