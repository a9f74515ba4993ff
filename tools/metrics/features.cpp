#include "tools/metrics/features.h"

#include <algorithm>

namespace snugfit {

Features features_of(const Problem& problem) {
  Features features = 0;
  const auto note = [&features](Features feature, bool used) { features |= used ? feature : 0; };
  note(kAlignments, std::ranges::any_of(problem.alignment, [](Bytes alignment) { return alignment > 1; }));
  note(kGaps, !problem.gaps.empty());
  note(kPins, std::ranges::any_of(problem.pin, [](Bytes pin) { return pin != kNoOffset; }));
  note(kAliases, !problem.aliases.empty());
  note(kSeparations, !problem.separations.empty() || !problem.exclusive.empty());
  note(kExclusions, !problem.exclusions.empty());
  note(kPenalties, !problem.penalties.empty());
  note(kPools, problem.pool_count() > 1);
  note(kFlexiblePools, problem.has_flexible_buffers());
  note(kMayShare, !problem.may_share.empty());
  note(kBranches, !problem.branches.empty());
  note(kSpillCosts, !problem.spill_cost.empty());
  note(kClocks, problem.has_clocks());
  for (const Operator& step : problem.graph.operators) {
    note(kMayShare, !step.in_place.empty());
    note(kClocks, step.stream != problem.graph.operators.front().stream);
  }
  for (const Pool& pool : problem.pools) {
    note(kAlignments, pool.alignment > 1);
    note(kReservations, !pool.reserved.empty());
    note(kBaseAddresses, pool.base != 0);
  }
  return features;
}

std::string list_features(Features features) {
  std::string list;
  for (std::size_t bit = 0; bit < kFeatureNames.size(); ++bit) {
    if (((features >> bit) & 1) != 0) (list += list.empty() ? "" : ", ") += kFeatureNames[bit];
  }
  return list;
}

}  // namespace snugfit
