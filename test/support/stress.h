// What the random tests of the public calls and of threads share. scripts/test-stress runs them for long.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <tuple>

#include "api/solve.h"
#include "core/checker.h"
#include "core/util/integer_math.h"
#include "tools/generate/generate.h"

namespace snugfit::test {

// `few`, times $SNUGFIT_STRESS if that is set.
inline int stress_count(int few) {
  const char* const factor = std::getenv("SNUGFIT_STRESS");
  return few * (factor == nullptr ? 1 : std::stoi(factor));
}

// Run with --gtest_random_seed=N for other problems.
inline std::uint64_t stress_seed(std::uint64_t trial) { return mix(GTEST_FLAG_GET(random_seed), trial); }

// Of any shape that gives exactly this many buffers, with any of the constraints that the generator knows.
inline Problem generated_problem(std::size_t buffers, Random& random) {
  const Shape shape = random.below(2) == 0 ? Shape::kPlanted : random.below(Shape::kMosaic);
  const auto constraints = static_cast<Features>(random.next() & random.next() & kGeneratedFeatures);
  return generate({shape, buffers, random.next(), constraints}).problem;
}

// All of a result that must be the same in every run.
inline auto bytes_of(const Result& result) {
  std::vector<std::int64_t> figures{result.peak, result.lower_bound, result.load, result.work};
  for (const TermResult& term : result.objective) figures.insert(figures.end(), {term.value, term.bound});
  return std::tuple(result.status, result.stop, figures, result.pools, result.offsets, result.order);
}

// What api/solve.h promises of any result, however it was stopped.
inline void expect_coherent(const Problem& problem, const Options& options, const Result& result) {
  ASSERT_EQ(std::ssize(result.by_pool), problem.pool_count());
  ASSERT_FALSE(result.status == Status::kUnknown && result.stop == Stop::kFinished);
  ASSERT_TRUE(result.stop != Stop::kTimeLimit || options.time_limit);
  ASSERT_TRUE(result.stop != Stop::kCancelled || (options.cancel != nullptr && *options.cancel));
  ASSERT_EQ(result.offsets.size(), result.has_plan() ? problem.buffers() : 0);
  if (!result.has_plan()) return;
  const CheckResult checked = check(problem, result.offsets, options.capacity, result.pools, result.order);
  ASSERT_EQ(checked.fault, std::nullopt);
  ASSERT_EQ(checked.peak, result.peak);
  ASSERT_LE(result.load, result.peak);
  bool at_bounds = true;
  for (const TermResult& term : result.objective) at_bounds = at_bounds && checked.values[term.term] == term.bound;
  ASSERT_EQ(result.status == Status::kOptimal, at_bounds);
  for (const PoolResult& pool : result.by_pool) ASSERT_LE(pool.lower_bound, pool.peak);
}

// Two results for one problem and objective: neither's plan may beat what the other has proved.
inline void expect_compatible(const Result& one, const Result& other) {
  for (const auto& [proof, plan] : {std::tie(one, other), std::tie(other, one)}) {
    if (!plan.has_plan()) continue;
    ASSERT_NE(proof.status, Status::kInfeasible);
    ASSERT_LE(proof.lower_bound, plan.peak);
    for (std::size_t at = 0; at < proof.objective.size(); ++at) {
      ASSERT_LE(proof.objective[at].bound, plan.objective[at].value);
      if (plan.objective[at].value > proof.objective[at].value) break;
    }
  }
}

}  // namespace snugfit::test
