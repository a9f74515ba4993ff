// The lifetimes of a graph's buffers under an order in which its operators can run.
#pragma once

#include <span>
#include <vector>

#include "core/problem.h"

namespace snugfit {

// When each operator has finished and each buffer is live, on one clock or on one for each stream.
struct Lifetimes {
  std::vector<Time>
      finished;  // `buffers.streams` entries an operator: how many of each stream are then sure to be done
  Clocks buffers;

  [[nodiscard]] std::span<const Time> finished_of(std::size_t index) const {
    return std::span(finished).subspan(index * buffers.streams, buffers.streams);
  }
};

// As if all ran on one stream, so that times are positions in the order.
[[nodiscard]] Lifetimes lifetimes_in_sequence(const Problem& problem, std::span<const std::size_t> order);

[[nodiscard]] Lifetimes lifetimes_on_streams(const Problem& problem, std::span<const std::size_t> order);

}  // namespace snugfit
