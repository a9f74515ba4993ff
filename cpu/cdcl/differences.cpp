#include "cpu/cdcl/differences.h"

#include <algorithm>

namespace snugfit::cdcl {
namespace {

std::uint64_t bit_of(Side side) { return std::uint64_t{1} << (side / 2 % 64); }

}  // namespace

bool Differences::add(Literal guard, Side lower, Value distance, Side upper, Domains& domains) {
  const auto number = static_cast<int>(edges_.size());
  edges_.push_back({guard, distance, lower, upper, number});
  edges_.push_back({guard, distance, negated(upper), negated(lower), number + 1});
  for (const Edge& edge : std::span(edges_).last(2)) {
    from_[edge.from].push_back(edge);
    guarded_[guard.side].push_back(edge.number);
  }
  domains.ticks += 150;
  return follow(edges_[number], domains) && follow(edges_[number + 1], domains);
}

bool Differences::is_push(int event, const Domains& domains) const {
  if (event < domains.first_decision() && domains.level() > 0) return false;
  if (event < 0 || domains.event(event).reason.kind != Reason::kDifference) return false;
  return edges_[domains.event(event).reason.index].to == domains.event(event).side;
}

// Leaves the guards of the cycle in `cycle_`.
bool Differences::closes_cycle(const Edge& edge, const Domains& domains) {
  cycle_.assign(1, edge.guard);
  Value length = edge.distance;
  for (int event = domains.latest(edge.from); is_push(event, domains); event = pushes_[event].parent) {
    const Edge& earlier = edges_[domains.event(event).reason.index];
    cycle_.push_back(earlier.guard);
    if (__builtin_add_overflow(length, earlier.distance, &length)) return false;
    if (earlier.from == edge.to) return length > 0;
  }
  return false;
}

// Looks for a positive cycle first, around which the bounds would otherwise rise until they reach their limits.
bool Differences::push(const Edge& edge, Domains& domains) {
  const int parent = domains.latest(edge.from);
  const std::uint64_t visited = is_push(parent, domains) ? pushes_[parent].visited : 0;
  if ((visited & bit_of(edge.to)) != 0 && closes_cycle(edge, domains)) {
    return domains.raise(~kTrue, domains.state(cycle_));
  }
  if (std::ssize(pushes_) <= domains.events()) pushes_.resize(domains.events() + 1);
  pushes_[domains.events()] = {parent, visited | bit_of(edge.from)};
  return domains.raise({edge.to, domains.lowest(edge.from) + edge.distance}, {Reason::kDifference, edge.number});
}

inline bool Differences::follow(const Edge& edge, Domains& domains) {
  const Literal pushed{edge.to, domains.lowest(edge.from) + edge.distance};
  if (domains.holds(pushed)) return true;
  if (domains.holds(edge.guard)) return push(edge, domains);
  return !domains.fails(pushed) || domains.raise(~edge.guard, {Reason::kDifference, edge.number});
}

bool Differences::propagate(int event, Domains& domains) {
  const Side side = domains.event(event).side;
  if (domains.latest(side) != event) return true;
  domains.ticks += 6 * (std::ssize(guarded_[side]) + std::ssize(from_[side]));
  return std::ranges::all_of(guarded_[side], [&](int edge) { return follow(edges_[edge], domains); }) &&
         std::ranges::all_of(from_[side], [&](const Edge& edge) { return follow(edge, domains); });
}

void Differences::explain(int edge, Literal implied, int event, const Domains& domains, Literals& causes) const {
  const auto [guard, distance, from, to, number] = edges_[edge];
  if (implied.side == to) {
    causes.insert(causes.end(), {guard, {from, implied.bound - distance}});
    return;
  }
  const Literal too_low{negated(to), domains.lowest_before(negated(to), event)};
  causes.insert(causes.end(), {too_low, {from, (~too_low).bound - distance}});
}

}  // namespace snugfit::cdcl
