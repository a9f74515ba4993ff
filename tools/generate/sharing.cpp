#include "tools/generate/sharing.h"

#include <algorithm>
#include <numeric>

namespace snugfit {
namespace {

void name_after(Problem& problem, std::size_t base, const char* role, std::size_t number) {
  if (problem.names.size() > 0) problem.names.push_back(problem.name_of(base) + role + std::to_string(number));
}

// A buffer within the bytes and the lifetime of `base`.
std::size_t add_rival(Generated& made, std::size_t base, Random& random) {
  Problem& problem = made.problem;
  const Bytes size = problem.size[base] - problem.size[base] / 4 * random.below(3);
  made.add_buffer(problem.lower[base], problem.upper[base], size, made.witness[base]);
  name_after(problem, base, ".else", problem.buffers() - 1);
  return problem.buffers() - 1;
}

}  // namespace

std::vector<std::size_t> in_order_of_start(const Problem& problem, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t buffer) { return problem.lower[buffer]; });
  return order;
}

// A run of buffers becomes the first arm of a choice. The second arm has a choice of its own.
void add_arms(Generated& made, std::size_t count, Bases& bases, Random& random) {
  constexpr std::size_t kPerChoice = 20;
  if (count == 0) return;
  const std::vector<std::size_t> order = in_order_of_start(made.problem, bases.size());
  const std::size_t stride = order.size() / ((count + kPerChoice - 1) / kPerChoice);
  for (std::size_t from = 0; count > 0; from += stride) {
    const std::size_t added = std::min(count, kPerChoice);
    const std::size_t nested = added / 5;
    const auto run = std::span(order).subspan(from + random.below(stride - added), added - nested);
    Branch outer{{run.begin(), run.end()}, {}};
    Branch inner(2);
    for (const std::size_t base : run) {
      bases.take(base);
      outer[1].push_back(add_rival(made, base, random));
      if (inner[0].size() == nested) continue;
      inner[0].push_back(outer[1].back());
      inner[1].push_back(outer[1].emplace_back(add_rival(made, base, random)));
    }
    made.problem.branches.push_back(outer);
    if (nested > 0) made.problem.branches.push_back(inner);
    count -= added;
  }
}

// A buffer is cut in time, into an input and the output that takes its place, with one instant in common.
void add_outputs_in_place(Generated& made, std::size_t count, Time fullest, Bases& bases, Random& random) {
  Problem& problem = made.problem;
  for (std::size_t added = 0; added < count; ++added) {
    const std::size_t input = bases.draw(random);
    bases.take(input);
    const Time step = problem.lower[input] + random.below(problem.upper[input] - problem.lower[input]);
    made.add_buffer(step, problem.upper[input], problem.size[input], made.witness[input]);
    name_after(problem, input, ".out", added);
    problem.upper[input] = step + 1;
    const auto live_at = [&](Time time) { return problem.lower[input] <= time && time <= step; };
    const Bytes distance = live_at(0) || live_at(fullest) ? 0 : problem.size[input] / 4 * random.below(2);
    problem.size[input] -= distance;
    made.witness[input] += distance;
    problem.may_share.push_back({problem.buffers() - 1, input, distance == 0 ? MayShare::kSameOffset : distance});
  }
}

// Each lies within its base's bytes and lifetime.
void add_views(Generated& made, std::size_t count, const Bases& bases, Random& random) {
  Problem& problem = made.problem;
  for (std::size_t added = 0; added < count; ++added) {
    const std::size_t base = bases.draw(random);
    const Bytes size = std::max<Bytes>(1, problem.size[base] / 4);
    const Bytes displacement = size * random.below(problem.size[base] / size);
    const Time lower = problem.lower[base] + random.below(problem.upper[base] - problem.lower[base]);
    made.add_buffer(lower, problem.upper[base], size, made.witness[base] + displacement);
    problem.aliases.push_back({problem.buffers() - 1, base, displacement});
    name_after(problem, base, ".view", added);
  }
}

}  // namespace snugfit
