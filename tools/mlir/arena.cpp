#include "tools/mlir/arena.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "api/solve.h"
#include "core/alignment.h"
#include "core/checker.h"
#include "cpu/greedy/sequential.h"

namespace snugfit::plugin {
namespace {

void keep_if_smaller(Result result, Arena& arena) {
  if (!result.has_plan() || result.peak >= arena.size) return;
  arena.offsets = std::move(result.offsets);
  arena.size = result.peak;
}

}  // namespace

Arena plan_arena(const Problem& problem, Algorithm algorithm, std::optional<Bytes> capacity,
                 std::optional<std::int64_t> work_limit) {
  validate(problem);
  std::optional<std::vector<Bytes>> offsets =
      algorithm == Algorithm::kTrivial ? place_end_to_end(problem) : place_best_fit_in_time_order(problem);
  if (!offsets) throw std::runtime_error("its plan would be past the limit on addresses");
  const CheckResult checked = check(problem, *offsets, std::nullopt);
  if (checked.fault) throw std::logic_error("made an invalid plan: " + *checked.fault);
  const Bytes alignment =
      std::accumulate(problem.alignment.begin(), problem.alignment.end(), Bytes{1}, common_alignment);
  Arena arena{std::move(*offsets), checked.peak, alignment, std::nullopt, {}};

  Options options;
  options.work_limit = work_limit;
  if (algorithm == Algorithm::kSnugfit) {
    Result smallest = solve(problem, options);
    arena.lower_bound = smallest.lower_bound;
    keep_if_smaller(std::move(smallest), arena);
  }
  if (!capacity || arena.size <= *capacity) return arena;

  // A search aimed at one size can succeed where minimising ran out of work.
  options.capacity = capacity;
  Result aimed = solve(problem, options);
  arena.overflow = explain(problem, options, aimed);
  if (algorithm != Algorithm::kSnugfit) return arena;
  arena.lower_bound = std::max(*arena.lower_bound, aimed.lower_bound);
  keep_if_smaller(std::move(aimed), arena);
  return arena;
}

}  // namespace snugfit::plugin
