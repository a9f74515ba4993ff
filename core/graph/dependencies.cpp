#include "core/graph/dependencies.h"

#include <algorithm>
#include <numeric>

namespace snugfit {
namespace {

// An operator on the path of a depth-first search, and how many of its reads and `after` entries have been followed.
struct Visit {
  std::size_t index = 0;
  std::size_t followed = 0;
};

// Each visit waits for the next, and the last for the first.
[[noreturn]] void reject_cycle(const Problem& problem, std::span<const Visit> cycle) {
  constexpr std::size_t kMostNamed = 12;
  const Graph& graph = problem.graph;
  std::string text = "the operators form a cycle: " + quoted_operator(graph, cycle[0].index);
  for (std::size_t at = 0; at < std::min(cycle.size(), kMostNamed); ++at) {
    const std::vector<std::size_t>& reads = graph.operators[cycle[at].index].reads;
    const std::size_t link = cycle[at].followed - 1;
    text += at == 0 ? " " : ", which ";
    text += link < reads.size() ? "reads " + problem.quoted_name_of(reads[link]) + " from " : "runs after ";
    text += quoted_operator(graph, cycle[(at + 1) % cycle.size()].index);
  }
  if (cycle.size() > kMostNamed) text += ", and so on through " + std::to_string(cycle.size()) + " operators";
  if (cycle.size() == 1 && cycle[0].followed <= graph.operators[cycle[0].index].reads.size()) {
    text += " (for a mutation, write a new buffer that is an alias of the one read)";
  }
  throw InvalidProblem(text);
}

}  // namespace

std::vector<std::size_t> writers_of(const Problem& problem) {
  const Graph& graph = problem.graph;
  std::vector<std::size_t> writers(problem.buffers(), kNoOperator);
  for (std::size_t index = 0; index < graph.operators.size(); ++index) {
    for (const std::size_t buffer : graph.operators[index].writes) {
      if (writers[buffer] != kNoOperator && writers[buffer] != index) {
        throw InvalidProblem("buffer " + problem.quoted_name_of(buffer) + " has two writers, the operators " +
                             quoted_operator(graph, writers[buffer]) + " and " + quoted_operator(graph, index));
      }
      writers[buffer] = index;
    }
  }
  return writers;
}

std::vector<std::size_t> runnable_order(const Problem& problem) {
  enum class State : std::uint8_t { kUnseen, kOnPath, kDone };
  const std::vector<Operator>& operators = problem.graph.operators;
  const std::vector<std::size_t> writers = writers_of(problem);
  std::vector<State> states(operators.size(), State::kUnseen);
  std::vector<std::size_t> order;
  order.reserve(operators.size());
  std::vector<Visit> path;
  const auto visit = [&](std::size_t index) {
    if (index == kNoOperator || states[index] == State::kDone) return;
    if (states[index] == State::kOnPath) {
      reject_cycle(problem, {std::ranges::find(path, index, &Visit::index), path.end()});
    }
    states[index] = State::kOnPath;
    path.push_back({index});
  };
  for (std::size_t first = 0; first < operators.size(); ++first) {
    for (visit(first); !path.empty();) {
      const std::size_t index = path.back().index;
      const std::size_t link = path.back().followed++;
      const Operator& op = operators[index];
      if (link < op.reads.size()) {
        visit(writers[op.reads[link]]);
      } else if (link < op.reads.size() + op.after.size()) {
        visit(op.after[link - op.reads.size()]);
      } else {
        states[index] = State::kDone;
        order.push_back(index);
        path.pop_back();
      }
    }
  }
  return order;
}

bool is_only_order(const Problem& problem, const std::vector<std::size_t>& order) {
  const std::vector<std::size_t> writers = writers_of(problem);
  const auto could_swap = [&](std::size_t earlier, std::size_t later) {
    const Operator& op = problem.graph.operators[later];
    return std::ranges::count(op.after, earlier) == 0 &&
           std::ranges::none_of(op.reads, [&](std::size_t buffer) { return writers[buffer] == earlier; });
  };
  return std::ranges::adjacent_find(order, could_swap) == order.end();
}

std::vector<std::size_t> listed_order(const Graph& graph) {
  std::vector<std::size_t> order(graph.operators.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<std::int64_t> streams_of(const Graph& graph) {
  std::vector<std::int64_t> streams;
  for (const Operator& op : graph.operators) {
    if (streams.empty() || streams.back() != op.stream) streams.push_back(op.stream);
  }
  std::ranges::sort(streams);
  streams.erase(std::unique(streams.begin(), streams.end()), streams.end());
  return streams;
}

}  // namespace snugfit
