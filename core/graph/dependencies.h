// What must run before what in a graph whose references have been validated.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/problem.h"

namespace snugfit {

inline constexpr std::size_t kNoOperator = -1;

// By buffer. Throws InvalidProblem if one has two.
[[nodiscard]] std::vector<std::size_t> writers_of(const Problem& problem);

// The listed order, in which each operator's dependencies are moved ahead of it where they are not. Throws
// InvalidProblem for a cycle.
[[nodiscard]] std::vector<std::size_t> runnable_order(const Problem& problem);

// Whether each operator depends on the one before it.
[[nodiscard]] bool is_only_order(const Problem& problem, const std::vector<std::size_t>& order);

[[nodiscard]] std::vector<std::size_t> listed_order(const Graph& graph);

// The streams that have an operator, rising.
[[nodiscard]] std::vector<std::int64_t> streams_of(const Graph& graph);

[[nodiscard]] inline std::string quoted_operator(const Graph& graph, std::size_t index) {
  return "'" + graph.name_of(index) + "'";
}

}  // namespace snugfit
