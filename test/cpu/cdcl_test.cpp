// The CDCL solver against every assignment, on constraints that no packing would give it.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/lowering/instance.h"
#include "core/util/integer_math.h"
#include "cpu/cdcl/solver.h"

namespace snugfit::cdcl {
namespace {

using Values = std::vector<Value>;  // by variable
using Rule = std::function<bool(const Values&)>;

Value value_of(Side side, const Values& values) { return side % 2 == 0 ? values[side / 2] : -values[side / 2]; }
bool holds(Literal literal, const Values& values) { return value_of(literal.side, values) >= literal.bound; }

// Slabs at various strides that may not overlap, some of which may be absent at a cost.
class Puzzle {
 public:
  explicit Puzzle(Random& random) {
    std::vector<Slab> slabs;
    for (int left = 3 + random.below(3); left > 0; --left) {
      const Value step = 1 + random.below(3);
      const Value lowest = random.below(step) - 3;
      const Value low = random.below(2);
      Values& domain = domains_.emplace_back();
      for (Value value = lowest; value <= 5; value += step) domain.push_back(value);
      slabs.push_back({solver.add_integer(lowest, 5, step), low, low + 1 + random.below(4), kTrue});
      if (random.below(2) == 0) slabs.back().present = add_choice();
    }
    offsets_end_ = domains_.size();
    for (std::size_t a = 0; a < slabs.size(); ++a) {
      if (slabs[a].present.side != kZero) cost.push_back({1 + random.below(5), negated(slabs[a].present.side)});
      for (std::size_t b = 0; b < a; ++b) keep_apart(slabs[a], slabs[b]);
    }
    solver.require_stack(slabs);
    for (int left = random.below(3); left > 0; --left) {
      const Slab& lower = slabs[random.below(slabs.size() - 1)];
      const Value distance = random.below(9) - 4;
      solver.require_difference(lower.present, lower.offset, distance, slabs.back().offset);
      rules_.emplace_back([=, upper = slabs.back().offset](const Values& values) {
        return !holds(lower.present, values) || value_of(upper, values) >= value_of(lower.offset, values) + distance;
      });
    }
    cost.push_back({1 + random.below(2), slabs[0].offset});
  }

  [[nodiscard]] Value cost_of(const Values& values) const {
    Value sum = 0;
    for (const auto [weight, side] : cost) sum += weight * value_of(side, values);
    return sum;
  }
  [[nodiscard]] bool allows(const Values& values) const {
    return std::ranges::all_of(rules_, [&](const Rule& rule) { return rule(values); });
  }
  [[nodiscard]] Values solution() const {
    Values values;
    while (values.size() < offsets_end_) values.push_back(solver.value(2 * static_cast<Side>(values.size())));
    return values;
  }
  [[nodiscard]] std::optional<Value> least_cost(Values& values) const {
    if (values.size() == offsets_end_) return allows(values) ? std::optional(cost_of(values)) : std::nullopt;
    std::optional<Value> least;
    for (const Value value : domains_[values.size()]) {
      values.push_back(value);
      if (const auto found = least_cost(values)) least = std::min(least.value_or(*found), *found);
      values.pop_back();
    }
    return least;
  }

  Solver solver;
  std::vector<Summand> cost;

 private:
  Literal add_choice() {
    domains_.push_back({0, 1});
    return solver.add_choice();
  }

  void keep_apart(Slab a, Slab b) {
    const Literal above = solver.add_choice();
    const Literal below = solver.add_choice();
    solver.require_difference(above, b.offset, b.high - a.low, a.offset);
    solver.require_difference(below, a.offset, a.high - b.low, b.offset);
    solver.require_any({above, below, ~a.present, ~b.present});
    rules_.emplace_back([=](const Values& values) {
      const Value rise = value_of(a.offset, values) - value_of(b.offset, values);
      return !holds(a.present, values) || !holds(b.present, values) || rise >= b.high - a.low || rise <= b.low - a.high;
    });
  }

  std::vector<Values> domains_{{0}};
  std::size_t offsets_end_ = 0;  // the variables after these are orders, which follow from them
  std::vector<Rule> rules_;
};

TEST(Cdcl, AgreesWithEnumeration) {
  Random random(GTEST_FLAG_GET(random_seed));
  int impossible = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Puzzle puzzle(random);
    std::optional<Value> best;
    // Runs of one tick each are resumed at every step.
    for (auto verdict = Solver::Verdict::kOpen; verdict != Solver::Verdict::kRefuted;) {
      verdict = puzzle.solver.run(1, {});
      if (verdict != Solver::Verdict::kSolved) continue;
      const Values solution = puzzle.solution();
      ASSERT_TRUE(puzzle.allows(solution)) << trial;
      ASSERT_LT(puzzle.cost_of(solution), best.value_or(kSky)) << trial;
      best = puzzle.cost_of(solution);
      puzzle.solver.require_sum(puzzle.cost, *best - 1);
    }
    Values none;
    ASSERT_EQ(best, puzzle.least_cost(none)) << trial;
    impossible += static_cast<int>(!best);
  }
  EXPECT_GT(impossible, 10);
}

TEST(Cdcl, RefutesACycleWithoutClimbingIt) {
  Solver solver;
  std::vector<Side> ring;
  while (ring.size() < 70) ring.push_back(solver.add_integer(0, Value{1} << 60));
  for (std::size_t at = 0; at < ring.size(); ++at)
    solver.require_difference(kTrue, ring[at], 1, ring[(at + 1) % ring.size()]);
  EXPECT_EQ(solver.run(kMillisecond, {}), Solver::Verdict::kRefuted);
}

TEST(Cdcl, GivesUpOnStridesThatChaseEachOther) {
  Solver solver;
  const Side even = solver.add_integer(0, Value{1} << 60, 2);
  const Side odd = solver.add_integer(1, Value{1} << 60, 2);
  solver.require_difference(kTrue, even, 0, odd);
  solver.require_difference(kTrue, odd, 0, even);
  EXPECT_EQ(solver.run(kMillisecond, {}), Solver::Verdict::kOpen);
  EXPECT_TRUE(solver.stuck());
}

TEST(Cdcl, TellsAnAssertingClauseFromOthers) {
  Domains domains;
  const Literal first{domains.add(0, 9), 5};
  const Literal second{domains.add(0, 9), 5};
  const Literal open{domains.add(0, 9), 5};
  EXPECT_TRUE(is_asserting(Literals{open}, domains));
  domains.decide(first);
  domains.decide(second);
  EXPECT_TRUE(is_asserting(Literals{open, ~second, ~first}, domains));
  EXPECT_FALSE(is_asserting(Literals{open, ~first, ~second}, domains));
  EXPECT_FALSE(is_asserting(Literals{open, ~second, first}, domains));
  EXPECT_FALSE(is_asserting(Literals{~first, ~second}, domains));
  EXPECT_FALSE(is_asserting(Literals{open}, domains));
}

}  // namespace
}  // namespace snugfit::cdcl
