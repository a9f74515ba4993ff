#include "tools/generate/constraints.h"

#include <algorithm>
#include <utility>

#include "core/graph.h"
#include "cpu/greedy/sequential.h"
#include "tools/generate/sharing.h"
#include "tools/generate/streams.h"

namespace snugfit {
namespace {

// Gaps spare the first instant of a lifetime and `fullest`, so a known optimum stands.
void add_gaps(Problem& problem, Time fullest, Random& random) {
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    const Time inside = problem.upper[buffer] - problem.lower[buffer] - 2;
    if (inside < 1 || random.below(8) > 0) continue;
    const Time lower = problem.lower[buffer] + 1 + random.below(inside);
    const Time upper = lower + 1 + random.below(problem.upper[buffer] - 1 - lower);
    if (fullest < lower || fullest >= upper) problem.gaps.push_back({buffer, lower, upper});
  }
}

// Between buffers that start close together and share no byte in the witness.
void add_pairs(Generated& made, std::size_t candidates, Features constraints, Random& random) {
  constexpr std::size_t kNear = 64;
  Problem& problem = made.problem;
  const std::vector<std::size_t> order = in_order_of_start(problem, candidates);
  for (std::size_t at = 0; at + 1 < candidates; ++at) {
    const std::size_t a = order[at];
    const std::size_t b = order[at + 1 + random.below(std::min(kNear, candidates - at - 1))];
    const bool apart =
        made.witness[a] + problem.size[a] <= made.witness[b] || made.witness[b] + problem.size[b] <= made.witness[a];
    if (!apart || problem.upper[a] > problem.lower[b]) continue;
    if ((constraints & kSeparations) != 0 && random.below(8) == 0) {
      problem.separations.push_back({a, b});
    } else if ((constraints & kPenalties) != 0 && random.below(2) == 0) {
      problem.penalties.push_back({a, b, 1 + random.below(4)});
    }
  }
}

// A small fast pool and an unlimited one. Pins are in the second.
void add_pools(Generated& made) {
  Problem& problem = made.problem;
  Bytes peak = 0;
  for (std::size_t buffer = 0; buffer < problem.buffers(); ++buffer) {
    peak = std::max(peak, made.witness[buffer] + problem.size[buffer]);
    problem.allowed_pools.push_back(problem.pin_of(buffer) == kNoOffset ? std::vector{0, 1} : std::vector{1});
  }
  constexpr Bytes kLine = 256;
  problem.pools = {{"sram", round_up(peak / 4, kLine)}, {"dram"}};
  made.optimum.reset();
}

// The traffic of one write and a few reads.
void add_spill_costs(Problem& problem, Random& random) {
  for (const Bytes size : problem.size) problem.spill_cost.push_back(size * (2 + random.below(1 + random.below(8))));
}

}  // namespace

void add_constraints(Generated& made, Features constraints, std::size_t share, Random& random) {
  const auto wants = [&](Features feature) { return (constraints & feature) != 0; };
  Problem& problem = made.problem;
  if (made.witness.empty()) made.witness = place_best_fit_in_time_order(problem).value();
  const Time fullest = std::ssize(problem.size) - 1;
  const std::size_t views = wants(kAliases) ? share : 0;
  Bases bases(problem.buffers());
  if (wants(kBranches)) add_arms(made, share, bases, random);
  if (wants(kMayShare)) add_outputs_in_place(made, share, fullest, bases, random);
  if (wants(kGaps)) add_gaps(problem, fullest, random);
  add_views(made, views, bases, random);
  for (const Bytes offset : made.witness) {
    const Bytes chosen = offset | (Bytes{1} << random.below(13));
    if (wants(kAlignments)) problem.alignment.push_back(chosen & -chosen);
    if (wants(kPins)) problem.pin.push_back(random.below(50) == 0 ? offset : kNoOffset);
  }
  if (wants(kSeparations | kPenalties)) add_pairs(made, problem.buffers() - views, constraints, random);
  if (wants(kPools)) add_pools(made);
  if (wants(kSpillCosts)) add_spill_costs(problem, random);
  if (wants(kClocks)) spread_over_streams(made, random);
}

void constrain_graph(Generated& made, Features constraints, Random& random) {
  Problem& problem = made.problem;
  Problem timed = on_timeline(problem);
  Graph graph = std::exchange(problem.graph, {});
  problem.lower = std::move(timed.lower);
  problem.upper = std::move(timed.upper);
  add_constraints(made, constraints & ~(kMayShare | kClocks), 0, random);
  problem.lower.clear();
  problem.upper.clear();
  problem.graph = std::move(graph);
  made.witness.clear();
}

}  // namespace snugfit
