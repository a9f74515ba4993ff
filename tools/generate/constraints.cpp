#include "tools/generate/constraints.h"

#include <algorithm>
#include <numeric>

#include "cpu/greedy/sequential.h"

namespace snugfit {
namespace {

// Each lies within its base's bytes and lifetime.
void add_views(Generated& made, std::size_t views, Random& random) {
  Problem& problem = made.problem;
  const std::size_t bases = problem.buffers();
  for (std::size_t view = bases; view < bases + views; ++view) {
    const std::size_t base = random.below(bases);
    const Bytes size = std::max<Bytes>(1, problem.size[base] / 4);
    const Bytes displacement = size * random.below(problem.size[base] / size);
    const Time lower = problem.lower[base] + random.below(problem.upper[base] - problem.lower[base]);
    made.add_buffer(lower, problem.upper[base], size, made.witness[base] + displacement);
    problem.aliases.push_back({view, base, displacement});
    if (problem.names.size() > 0)
      problem.names.push_back(problem.name_of(base) + ".view" + std::to_string(view - bases));
  }
}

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
  std::vector<std::size_t> order(candidates);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t buffer) { return problem.lower[buffer]; });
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

}  // namespace

void add_constraints(Generated& made, Features constraints, std::size_t views, Random& random) {
  const auto wants = [&](Features feature) { return (constraints & feature) != 0; };
  Problem& problem = made.problem;
  if (made.witness.empty()) made.witness = place_best_fit_in_time_order(problem).value();
  if (wants(kGaps)) add_gaps(problem, std::ssize(problem.size) - 1, random);
  add_views(made, views, random);
  for (const Bytes offset : made.witness) {
    const Bytes chosen = offset | (Bytes{1} << random.below(13));
    if (wants(kAlignments)) problem.alignment.push_back(chosen & -chosen);
    if (wants(kPins)) problem.pin.push_back(random.below(50) == 0 ? offset : kNoOffset);
  }
  if (wants(kSeparations | kPenalties)) add_pairs(made, problem.buffers() - views, constraints, random);
  if (wants(kPools)) add_pools(made);
}

}  // namespace snugfit
