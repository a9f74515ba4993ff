// What the command line asks of a search.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "core/options.h"
#include "io/file_contents.h"

namespace snugfit::cli {

inline void require_graph(const Problem& problem) {
  if (problem.has_graph()) return;
  throw std::invalid_argument("--reorder needs a graph, but this problem gives lifetimes, not operators");
}

struct SearchFlags {
  Options options;
  // Kept apart, because `options` cannot tell --seed 0 or --minimize=false from no flag.
  std::optional<std::uint64_t> seed;
  std::optional<bool> minimize;
  std::optional<bool> reorder;

  // A flag overrides the file's option. A limit of either kind replaces both of the file's.
  [[nodiscard]] Options over(const Options& stored) const {
    Options result = options;
    if (!options.capacity) result.capacity = stored.capacity;
    if (!options.time_limit && !options.work_limit) {
      result.time_limit = stored.time_limit;
      result.work_limit = stored.work_limit;
    }
    result.seed = seed.value_or(stored.seed);
    result.minimize = minimize.value_or(stored.minimize);
    result.reorder = reorder.value_or(stored.reorder);
    for (const RuleSwitch& rule : kRuleSwitches) result.rules.*rule.enabled &= stored.rules.*rule.enabled;
    return result;
  }

  // The same, for solving that file. Throws std::invalid_argument if a flag does not apply to it.
  [[nodiscard]] Options for_file(const ProblemFile& file) const {
    if (reorder.value_or(false)) require_graph(file.problem);
    return over(file.options);
  }
};

}  // namespace snugfit::cli
