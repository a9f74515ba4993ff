#include "tools/compare/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/graph.h"
#include "core/graph/dependencies.h"
#include "io/csv/csv_cell.h"
#include "tools/metrics/features.h"
#include "tools/metrics/layout.h"

namespace snugfit {
namespace {

std::int64_t most_live(const Problem& problem) {
  std::vector<Time> starts = problem.lower;
  std::vector<Time> ends = problem.upper;
  std::ranges::sort(starts);
  std::ranges::sort(ends);
  std::int64_t most = 0;
  for (std::int64_t started = 0, ended = 0; const Time time : starts) {
    while (ended < std::ssize(ends) && ends[ended] <= time) ++ended;
    most = std::max(most, ++started - ended);
  }
  return most;
}

}  // namespace

void Manifest::add(const Entry& entry) {
  const Problem problem = scheduled(entry.file.problem, runnable_order(entry.file.problem));
  const auto [first, unique] = first_with_.try_emplace(entry.fingerprint, entry.name);
  csv_ += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", csv_cell(entry.name), problem.buffers(), problem.pool_count(),
                      entry.load, std::accumulate(problem.size.begin(), problem.size.end(), Bytes{0}),
                      problem.size.empty() ? 0 : std::ranges::max(problem.size), most_live(on_timeline(problem)),
                      csv_cell(list_features(features_of(problem))), entry.fingerprint,
                      unique ? "" : csv_cell(first->second));
}

}  // namespace snugfit
