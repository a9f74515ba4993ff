#include "core/lowering/bounds.h"

#include <algorithm>
#include <numeric>

#include "core/lowering/range_max.h"
#include "core/lowering/sections.h"
#include "core/tuning.h"

namespace snugfit {
namespace {

// Blocks whose offsets leave one remainder when divided by `step` cannot start in one another's padding.
Height padded_bound(const Instance& instance, Height step, Height remainder, Height known) {
  const auto counts = [&](Index b) {
    return instance.alignment[b] % step == 0 && instance.phase_of(b) % step == remainder;
  };
  const auto padded = [&](Index b) { return counts(b) ? round_up(instance.blocks[b].size, step) : 0; };
  const std::vector<Height> sums = sum_by_section(instance, padded);
  if (remainder + std::ranges::max(sums) <= known) return known;
  const std::vector<Height> spared =
      max_by_section(instance, [&](Index b) { return counts(b) ? padded(b) - instance.blocks[b].size : 0; });
  for (Section x = 0; x < instance.sections; ++x) {
    if (sums[x] > 0) known = std::max(known, remainder + sums[x] - spared[x]);
  }
  return known;
}

// The steps worth trying, each with its remainder: what all blocks share, and each one's own.
std::vector<std::pair<Height, Height>> steps_of(const Instance& instance) {
  std::vector<std::pair<Height, Height>> steps;
  if (instance.alignment.empty() || !instance.hollow.empty()) return steps;
  const auto add = [&](Height step, Height remainder) {
    if (step > 1 && std::ranges::count(steps, std::pair(step, remainder)) == 0) steps.emplace_back(step, remainder);
  };
  add(grain_of(instance), 0);
  for (Index b = 0; b < instance.size() && steps.size() < tuning::kBoundMostAlignments; ++b)
    add(instance.alignment[b], instance.phase_of(b));
  return steps;
}

}  // namespace

Height grain_of(const Instance& instance) {
  if (instance.alignment.empty() || !instance.hollow.empty()) return 1;
  Height grain = 0;
  for (const Height alignment : instance.alignment) grain = std::gcd(grain, alignment);
  for (const Height phase : instance.phase) grain = std::gcd(grain, phase);
  for (const Obstacle& obstacle : instance.obstacles) grain = std::gcd(grain, obstacle.low);
  return grain;
}

Height lower_bound_of(const Instance& instance) {
  Height bound = 0;
  for (const Height load : section_loads(instance)) bound = std::max(bound, load);
  for (const Obstacle& obstacle : instance.obstacles) bound = std::max(bound, obstacle.high);
  for (Index b = 0; b < instance.size(); ++b) {
    bound = std::max(bound, instance.top_of(b, instance.head_of(b)));
  }
  for (const auto& [step, remainder] : steps_of(instance)) bound = padded_bound(instance, step, remainder, bound);
  return bound;
}

}  // namespace snugfit
