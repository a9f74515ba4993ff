// The solver's verdicts against brute force. Run with --gtest_random_seed=N for other problems.
#include <gtest/gtest.h>

#include "api/solve.h"
#include "core/checker.h"
#include "core/lowering/lowering.h"
#include "solver/peak/subtree_team.h"
#include "test/support/breeder.h"

namespace snugfit::test {
namespace {

struct BredFamily {
  const char* name;
  Traits traits;
};

class Soundness : public testing::TestWithParam<BredFamily> {
 protected:
  static std::vector<Specimen> specimens(int above_load, std::uint64_t salt) {
    return breed(GetParam().traits, above_load, mix(salt, GTEST_FLAG_GET(random_seed)));
  }
};

// The switches after these turn whole methods off, without which a problem may stay open.
constexpr std::size_t kRulesOfTheSearch =
    std::ranges::find(kRuleSwitches, "constructors", &RuleSwitch::name) - kRuleSwitches.begin();

#ifdef __SANITIZE_ADDRESS__
constexpr int kSpecimensPerCombination = 5;  // the sanitizers make each far slower
#else
constexpr int kSpecimensPerCombination = 40;
#endif

Rules rules_of(unsigned switched_off) {
  Rules rules;
  for (std::size_t rule = 0; rule < kRulesOfTheSearch; ++rule) {
    rules.*kRuleSwitches[rule].enabled = (switched_off >> rule & 1) == 0;
  }
  return rules;
}

void expect_true_verdicts(const Specimen& specimen, Options options) {
  const Result least = solve(specimen.problem, options);
  ASSERT_EQ(least.status, Status::kOptimal);
  ASSERT_EQ(least.peak, specimen.optimum);
  ASSERT_EQ(least.load, specimen.load);
  options.capacity = specimen.optimum;
  ASSERT_TRUE(solve(specimen.problem, options).has_plan());
  options.capacity = specimen.optimum - 1;
  ASSERT_EQ(solve(specimen.problem, options).status, Status::kInfeasible);
}

TEST_P(Soundness, AgreesWithBruteForce) {
  Options options;
  for (const Specimen& specimen : specimens(1000, 1)) {
    ++options.seed;
    options.rules.heuristics = options.seed % 2 == 0;
    ASSERT_NO_FATAL_FAILURE(expect_true_verdicts(specimen, options)) << describe(specimen.problem);
  }
}

TEST_P(Soundness, AgreesUnderEveryCombinationOfSwitches) {
  Options options;
  for (const Specimen& specimen : specimens(kSpecimensPerCombination, 2)) {
    for (unsigned switched_off = 0; switched_off < 1U << kRulesOfTheSearch; ++switched_off) {
      options.rules = rules_of(switched_off);
      ASSERT_NO_FATAL_FAILURE(expect_true_verdicts(specimen, options)) << switched_off << '\n'
                                                                       << describe(specimen.problem);
    }
  }
}

// Turns of one step each make the workers hand subtrees over all the time.
TEST_P(Soundness, SharingSubtreesLosesNoPlan) {
  Scheduler scheduler(1, {});
  Rules rules;
  rules.restarts = false;
  for (const Specimen& specimen : specimens(300, 3)) {
    const Lowered lowered = lower(specimen.problem);
    if (!lowered.instance.hollow.empty()) continue;
    DfsContext context(lowered.instance);
    SubtreeTeam team(context, rules, 0);
    SearchStats stats;
    Incumbent incumbent;
    incumbent.peak = 2 * specimen.optimum / lowered.unit;
    incumbent.lower_bound = lowered.fixed_peak;
    while (incumbent.peak > incumbent.lower_bound) {
      team.improve(
          incumbent,
          {.goal = 0, .must_fit = false, .slots = 5, .ticks_per_slot = 1, .scheduler = scheduler, .stats = stats});
    }
    ASSERT_EQ(incumbent.lower_bound * lowered.unit, specimen.optimum) << describe(specimen.problem);
    ASSERT_FALSE(check(specimen.problem, lift(specimen.problem, lowered, incumbent.offsets), specimen.optimum).fault);
  }
}

INSTANTIATE_TEST_SUITE_P(Problems, Soundness,
                         testing::Values(BredFamily{"Plain", {}}, BredFamily{"Aligned", {.alignment = true}},
                                         BredFamily{"Pinned", {.pins = true}}, BredFamily{"Gapped", {.gaps = true}},
                                         BredFamily{"Mixed", {.alignment = true, .pins = true, .gaps = true}},
                                         BredFamily{"Windowed", {.gaps = true, .windows = true}},
                                         BredFamily{"Everything", {true, true, true, true}}),
                         [](const auto& family) { return family.param.name; });

}  // namespace
}  // namespace snugfit::test
