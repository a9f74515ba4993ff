// Tells whether the caller's problem, which a result only refers to, is still the one that was solved.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/problem.h"
#include "core/util/integer_math.h"

namespace snugfit::python {

// Of all that decides which plans are valid.
[[nodiscard]] inline std::uint64_t digest_of(const Problem& problem) {
  std::uint64_t digest = 0;
  const auto add_list = [&]<class Item>(const std::vector<Item>& items) {
    static_assert(std::has_unique_object_representations_v<Item>);
    const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
    digest = mix(digest, std::hash<std::string_view>()(bytes));
  };
  const auto add = [&](const auto&... lists) { (add_list(lists), ...); };
  add(problem.lower, problem.upper, problem.size, problem.alignment, problem.pin, problem.gaps, problem.aliases,
      problem.separations, problem.exclusions, problem.exclusive, problem.may_share, problem.clocks.lower,
      problem.clocks.upper, problem.graph.outputs);
  for (const Pool& pool : problem.pools) {
    add(std::vector{pool.capacity.value_or(-1), pool.base, pool.alignment}, pool.reserved);
  }
  for (const std::vector<PoolIndex>& allowed : problem.allowed_pools) add(allowed);
  for (const Branch& branch : problem.branches) {
    digest = mix(digest, branch.size());
    for (const std::vector<std::size_t>& arm : branch) add(arm);
  }
  for (const Operator& step : problem.graph.operators) {
    digest = mix(digest, static_cast<std::uint64_t>(step.stream));
    add(step.reads, step.writes, step.in_place, step.after);
  }
  return digest;
}

}  // namespace snugfit::python
