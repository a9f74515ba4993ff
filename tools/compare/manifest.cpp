#include "tools/compare/manifest.h"

#include <fmt/core.h>

#include <numeric>

#include "core/util/sort.h"
#include "io/csv/csv_cell.h"
#include "tools/metrics/features.h"
#include "tools/metrics/layout.h"

namespace snugfit {
namespace {

std::int64_t most_live(const Problem& problem) {
  std::int64_t live = 0;
  std::int64_t most = 0;
  const auto lifetime = [&](std::size_t b) { return std::pair(problem.lower[b], problem.upper[b]); };
  for (const std::uint32_t event : events_in_order(problem.buffers(), lifetime)) {
    most = std::max(most, live += event < problem.buffers() ? -1 : 1);
  }
  return most;
}

}  // namespace

void Manifest::add(const Entry& entry) {
  const Problem& problem = entry.file.problem;
  const auto [first, unique] = first_with_.try_emplace(entry.fingerprint, entry.name);
  csv_ += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", csv_cell(entry.name), problem.buffers(), problem.pool_count(),
                      entry.load, std::accumulate(problem.size.begin(), problem.size.end(), Bytes{0}),
                      problem.size.empty() ? 0 : std::ranges::max(problem.size), most_live(problem),
                      csv_cell(list_features(features_of(problem))), entry.fingerprint,
                      unique ? "" : csv_cell(first->second));
}

}  // namespace snugfit
