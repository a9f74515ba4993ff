#include "core/graph/lifetimes.h"

#include <algorithm>

#include "core/graph/dependencies.h"

namespace snugfit {
namespace {

void join(std::span<Time> into, std::span<const Time> other) {
  for (std::size_t stream = 0; stream < into.size(); ++stream) into[stream] = std::max(into[stream], other[stream]);
}

template <class StreamOf>
Lifetimes lifetimes_of(const Problem& problem, std::span<const std::size_t> order, std::size_t streams,
                       StreamOf stream_of) {
  const auto row = [streams](std::vector<Time>& clocks, std::size_t index) {
    return std::span(clocks).subspan(index * streams, streams);
  };
  const std::vector<Time> zeros(problem.buffers() * streams);
  Lifetimes times{std::vector<Time>(order.size() * streams), {streams, zeros, zeros}};
  const std::vector<std::size_t> writers = writers_of(problem);
  std::vector<std::size_t> last_on(streams, kNoOperator);
  std::vector<Time> end(streams);
  for (const std::size_t index : order) {
    const Operator& op = problem.graph.operators[index];
    const std::size_t stream = stream_of(op);
    const std::span<Time> now = row(times.finished, index);
    const auto wait_for = [&](std::size_t other) {
      if (other != kNoOperator) join(now, times.finished_of(other));
    };
    wait_for(last_on[stream]);
    for (const std::size_t buffer : op.reads) wait_for(writers[buffer]);
    for (const std::size_t other : op.after) wait_for(other);
    for (const std::size_t buffer : op.writes) join(row(times.buffers.lower, buffer), now);
    end[stream] = ++now[stream];
    last_on[stream] = index;
    for (const std::size_t buffer : op.writes) join(row(times.buffers.upper, buffer), now);
    for (const std::size_t buffer : op.reads) join(row(times.buffers.upper, buffer), now);
  }
  for (const std::size_t buffer : problem.graph.outputs) join(row(times.buffers.upper, buffer), end);
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const std::span<Time> upper = row(times.buffers.upper, buffer);
    const bool is_unused = std::ranges::max(upper) == 0;
    if (is_unused) join(upper, times.finished_of(order[0]));
  }
  return times;
}

}  // namespace

Lifetimes lifetimes_in_sequence(const Problem& problem, std::span<const std::size_t> order) {
  return lifetimes_of(problem, order, 1, [](const Operator&) { return std::size_t{0}; });
}

Lifetimes lifetimes_on_streams(const Problem& problem, std::span<const std::size_t> order) {
  const std::vector<std::int64_t> streams = streams_of(problem.graph);
  return lifetimes_of(problem, order, streams.size(), [&streams](const Operator& op) {
    return static_cast<std::size_t>(std::ranges::lower_bound(streams, op.stream) - streams.begin());
  });
}

}  // namespace snugfit
