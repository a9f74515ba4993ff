// Runs algorithms on a problem, and checks and times what they give.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/solve.h"
#include "tools/compare/corpus.h"
#include "tools/compare/runs.h"

namespace snugfit {

// Another tool's plans, in files named as the problems are.
struct PlanFolder {
  std::string tool;
  std::string path;

  [[nodiscard]] std::optional<std::string> plan_for(const Entry& entry) const;
};

struct Experiment {
  std::vector<std::string> algorithms;  // kOwnAlgorithm, or a baseline's or list schedule's name; none means all
  std::vector<PlanFolder> plans;
  Options options;  // its limits and its seed are not used
  std::vector<std::chrono::duration<double>> time_limits;
  std::vector<std::int64_t> work_limits;  // each limit, of either kind, has runs of its own
  std::uint64_t seeds = 1;
  int repetitions = 1;
};

// An algorithm that does not search runs under no limit, and one that draws no random numbers with one seed. Once
// options.cancel is set, it returns the runs that were complete. Beside a list schedule, the solver reorders too.
[[nodiscard]] std::vector<Run> run_experiment(const Experiment& experiment, const Entry& entry);

}  // namespace snugfit
