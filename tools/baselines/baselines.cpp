#include "tools/baselines/baselines.h"

#include <algorithm>
#include <array>

#include "core/graph.h"
#include "core/subproblem.h"
#include "cpu/greedy/sequential.h"
#include "tools/baselines/algorithms.h"

namespace snugfit {
namespace {

using Placement = std::optional<std::vector<Bytes>>;

template <Placement (*Place)(const Problem&)>
Placement on_problem(const Problem& problem, const BaselineOptions& /*options*/) {
  Placement offsets = Place(problem);
  if (!offsets) throw Unsupported("its plan would be past the limit on addresses");
  return offsets;
}

template <Offsets (*Place)(const baseline::Job&)>
Placement on_instance(const Problem& problem, const BaselineOptions& options) {
  const Lowered lowered = lower(problem);
  if (lowered.contradiction) return std::nullopt;
  if (lowered.instance.size() == 0) return lift(problem, lowered, {});
  std::optional<Height> capacity = options.minimize ? std::nullopt : problem.capacity_of(0, options.capacity);
  if (capacity) *capacity = std::min(*capacity / lowered.unit, kMaxTotalBytes);
  const Offsets offsets = Place({problem, lowered, lowered.instance, options, capacity});
  return offsets.empty() ? Placement() : lift(problem, lowered, offsets);
}

constexpr Features kPlain = kAlignments | kPenalties | kPools | kMayShare | kBranches | kSpillCosts;
constexpr Features kSequential = kPlain | kGaps | kExclusions;
constexpr Features kLowered = ~(kFlexiblePools | kClocks);

constexpr std::array kBaselines{
    Baseline{"trivial", "End to end, with no reuse", kSequential | kSeparations, false, false,
             on_problem<place_end_to_end>},
    Baseline{"mlir-best-fit", "In order of time, into the smallest gap", kSequential, false, false,
             on_problem<place_best_fit_in_time_order>},
    Baseline{"first-fit-decreasing", "Largest first, at the lowest free offset", kLowered, false, false,
             on_instance<baseline::first_fit_decreasing>},
    Baseline{"xla-best-fit", "Largest first, into the smallest gap", kLowered, false, false,
             on_instance<baseline::best_fit_decreasing>},
    Baseline{"local-search", "Iterated local search over first-fit orders", kLowered, true, true,
             on_instance<baseline::iterated_local_search>},
    Baseline{"tvm-hill-climb", "First fit, swapping the neighbours of the highest buffer", kPlain | kBaseAddresses,
             true, true, on_instance<baseline::hill_climb>},
    Baseline{"telamalloc", "Heuristic choices, bounds propagation and backjumping", kPlain | kBaseAddresses, true,
             false, on_instance<baseline::telamalloc>},
    Baseline{"minimalloc", "Canonical search, lowest offset first", kPlain | kBaseAddresses, true, false,
             on_instance<baseline::minimalloc>},
};

Placement place_pools(const Baseline& baseline, const Problem& problem, const BaselineOptions& options) {
  if (problem.has_graph() || !problem.may_share.empty() || !problem.branches.empty()) {
    Problem strict = scheduled(problem);
    strict.may_share.clear();
    strict.branches.clear();
    return place_pools(baseline, strict, options);
  }
  if (problem.pool_count() == 1) return baseline.place(problem, options);
  for (const Alias& alias : problem.aliases) {
    if (problem.pools_of(alias.buffer)[0] != problem.pools_of(alias.base)[0]) return std::nullopt;
  }
  std::vector<std::vector<std::size_t>> members(problem.pool_count());
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    members[problem.pools_of(buffer)[0]].push_back(buffer);
  }
  std::vector<Bytes> offsets(problem.buffers());
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    const Placement placed = baseline.place(pool_problem(problem, members[pool], pool), options);
    if (!placed) return std::nullopt;
    for (std::size_t at = 0; at < placed->size(); ++at) offsets[members[pool][at]] = (*placed)[at];
  }
  return offsets;
}

}  // namespace

std::span<const Baseline> baselines() { return kBaselines; }

const Baseline* baseline_named(std::string_view name) {
  const auto* found = std::ranges::find(kBaselines, name, &Baseline::name);
  return found == kBaselines.end() ? nullptr : found;
}

std::optional<BaselinePlan> run_baseline(const Baseline& baseline, const Problem& problem,
                                         const BaselineOptions& options) {
  if (const Features lacking = features_of(problem) & ~baseline.handles; lacking != 0) {
    throw Unsupported("does not handle " + list_features(lacking));
  }
  Placement offsets = place_pools(baseline, problem, options);
  if (!offsets) return std::nullopt;
  CheckResult checked = check(problem, *offsets, options.capacity);
  if (checked.fault && !checked.only_overflows) {
    throw std::logic_error(std::string(baseline.name) + " made an invalid plan: " + *checked.fault);
  }
  return BaselinePlan{std::move(*offsets), std::move(checked)};
}

}  // namespace snugfit
