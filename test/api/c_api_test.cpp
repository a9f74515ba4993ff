// The C interface, through the shared library.
#include <gtest/gtest.h>

#include <array>
#include <memory>

#include "api/snugfit_c.h"
#include "test/support/planted.h"
#include "test/support/shell.h"

namespace snugfit {
namespace {

using Column = std::vector<std::int64_t>;
using Positions = std::vector<std::size_t>;

class CApi : public testing::Test {
 protected:
  void set(const Column& lower, const Column& upper, const Column& size) {
    ASSERT_EQ(snugfit_set_buffers(solver_, size.size(), lower.data(), upper.data(), size.data()), SNUGFIT_OK);
  }
  snugfit_result solve() {
    snugfit_result result{};
    EXPECT_EQ(snugfit_solve(solver_, &result), SNUGFIT_OK) << message();
    return result;
  }
  [[nodiscard]] std::string message() const { return snugfit_error_message(solver_); }

  std::unique_ptr<snugfit_solver, void (*)(snugfit_solver*)> owner_{snugfit_create(), snugfit_destroy};
  snugfit_solver* solver_ = owner_.get();
};

TEST_F(CApi, SolvesAndChecks) {
  set({0, 1}, {2, 3}, {4, 8});
  snugfit_set_pins(solver_, Column{0, SNUGFIT_NONE}.data());
  snugfit_set_alignments(solver_, Column{1, 3}.data());
  snugfit_set_names(solver_, std::array{"x", "y"}.data());
  const snugfit_result result = solve();
  ASSERT_EQ(result.status, SNUGFIT_OPTIMAL);
  EXPECT_EQ(Column(result.offsets, result.offsets + 2), (Column{0, 6}));
  std::int64_t peak = 0;
  EXPECT_EQ(snugfit_check(solver_, result.offsets, nullptr, &peak), SNUGFIT_OK);
  EXPECT_EQ(peak, 14);
  EXPECT_EQ(snugfit_check(solver_, Column{0, 3}.data(), nullptr, nullptr), SNUGFIT_INVALID);
  EXPECT_NE(message().find("'x' and 'y'"), std::string::npos) << message();
}

TEST_F(CApi, HonoursEachRelation) {
  const auto peak_with = [&](const Column& lower, const Column& upper, const std::function<void()>& add) {
    set(lower, upper, {8, 4});
    add();
    return solve().peak;
  };
  EXPECT_EQ(peak_with({0, 0}, {3, 3}, [&] { snugfit_add_alias(solver_, 1, 0, 3); }), 8);
  EXPECT_EQ(peak_with({0, 0}, {3, 3}, [&] { snugfit_add_exclusion(solver_, 0, 1); }), 8);
  EXPECT_EQ(peak_with({0, 0}, {3, 3}, [&] { snugfit_add_may_share(solver_, 1, 0, SNUGFIT_NONE); }), 8);
  EXPECT_EQ(peak_with({0, 0}, {3, 3}, [&] { snugfit_add_may_share(solver_, 1, 0, 3); }), 11);
  const auto add_branch = [&] { snugfit_add_branch(solver_, 2, Positions{1, 1}.data(), Positions{0, 1}.data()); };
  EXPECT_EQ(peak_with({0, 0}, {3, 3}, add_branch), 8);
  EXPECT_EQ(peak_with({0, 1}, {3, 2}, [&] { snugfit_add_gap(solver_, 0, 1, 2, 0, 5); }), 9);
  EXPECT_EQ(peak_with({0, 3}, {3, 6}, [&] { snugfit_add_separation(solver_, 0, 1); }), 12);
  EXPECT_EQ(peak_with({0, 3}, {3, 6}, [&] { snugfit_add_exclusive(solver_, 0); }), 12);
  EXPECT_EQ(peak_with({0, 3}, {3, 6}, [&] { snugfit_add_penalty(solver_, 0, 1, 5); }), 8);
  std::int64_t cost = 0;
  EXPECT_EQ(snugfit_objective(solver_, "reuse_cost", &cost, nullptr), SNUGFIT_OK);
  EXPECT_EQ(cost, 5);
  snugfit_add_objective(solver_, "reuse_cost");
  EXPECT_GE(solve().peak, 12);
}

TEST_F(CApi, TakesClocks) {
  snugfit_set_clocked_buffers(solver_, 3, 2, Column{0, 0, 0, 0, 2, 0}.data(), Column{2, 0, 0, 2, 3, 0}.data(),
                              Column{8, 4, 16}.data());
  EXPECT_EQ(solve().peak, 20);
  EXPECT_EQ(snugfit_set_clocked_buffers(solver_, 0, 65, nullptr, nullptr, nullptr), SNUGFIT_INVALID);
}

TEST_F(CApi, ReordersAGraph) {
  snugfit_set_graph_buffers(solver_, 4, Column{100, 100, 1, 1}.data());
  for (const std::size_t large : {0, 1}) snugfit_add_operator(solver_, "grow", 0, nullptr, 1, &large, 0);
  for (const std::size_t large : {0, 1}) {
    snugfit_add_operator(solver_, nullptr, 1, &large, 1, Positions{large + 2}.data(), 0);
    snugfit_add_in_place(solver_, large + 2, large + 2, large, SNUGFIT_NONE);
    snugfit_add_output(solver_, large + 2);
  }
  snugfit_add_after(solver_, 2, 3);
  EXPECT_EQ(snugfit_add_after(solver_, 4, 0), SNUGFIT_INVALID);
  ASSERT_EQ(snugfit_operator_count(solver_), 4);

  snugfit_set_option(solver_, "reorder", 1);
  const snugfit_result result = solve();
  EXPECT_EQ(result.peak, 101);
  const std::size_t* order = nullptr;
  std::int64_t given_load = 0;
  ASSERT_EQ(snugfit_order(solver_, &order, &given_load), SNUGFIT_OK);
  EXPECT_GE(given_load, 200);
  EXPECT_EQ(Positions(order, order + 4), (Positions{1, 3, 0, 2}));
  EXPECT_EQ(snugfit_check_in_order(solver_, result.offsets, nullptr, order, nullptr), SNUGFIT_OK);
  EXPECT_EQ(snugfit_check(solver_, result.offsets, nullptr, nullptr), SNUGFIT_INVALID);
}

TEST_F(CApi, AdvisesOnTheCheapestSpillAndTheFewestBuffers) {
  set({0, 0, 0}, {1, 1, 1}, {4, 4, 8});
  snugfit_set_spill_costs(solver_, Column{1, 1, SNUGFIT_NONE}.data());
  snugfit_set_option(solver_, "capacity", 8);
  solve();
  snugfit_explanation why{};
  snugfit_alternatives others{};
  EXPECT_EQ(snugfit_explain_alternatives(solver_, &others), SNUGFIT_INVALID);
  ASSERT_EQ(snugfit_explain(solver_, &why), SNUGFIT_OK);
  ASSERT_EQ(snugfit_explain_alternatives(solver_, &others), SNUGFIT_OK);
  EXPECT_EQ(Positions(why.spill, why.spill + why.spill_count), (Positions{0, 1}));
  EXPECT_EQ(Positions(others.fewest, others.fewest + others.fewest_count), Positions{2});
  EXPECT_EQ(others.reordered_peak, SNUGFIT_NONE);
}

TEST_F(CApi, SpillsToTheSecondPool) {
  set({0, 0}, {1, 1}, {8, 4});
  snugfit_add_pool(solver_, "sram", 13, 0, 1);
  snugfit_add_pool(solver_, "dram", SNUGFIT_NONE, 4, 16);
  snugfit_reserve(solver_, 0, 0, 2);
  snugfit_allow_pools(solver_, 1, 2, std::array{0, 1}.data());
  const snugfit_result result = solve();
  ASSERT_NE(result.pools, nullptr);
  EXPECT_EQ(result.pools[1], 1);
  EXPECT_EQ(Column(result.offsets, result.offsets + 2), (Column{2, 12}));
}

TEST_F(CApi, StartsFromHintsInTheirPools) {
  set({0, 0}, {1, 1}, {8, 8});
  snugfit_add_pool(solver_, "sram", 8, 0, 1);
  snugfit_add_pool(solver_, "dram", 100, 0, 1);
  for (const std::size_t buffer : {0, 1}) snugfit_allow_pools(solver_, buffer, 2, std::array{0, 1}.data());
  for (const std::array<std::int32_t, 2> pools : {std::array{0, 1}, std::array{1, 0}}) {
    snugfit_set_hints(solver_, Column{0, 0}.data());
    snugfit_set_hint_pools(solver_, pools.data());
    EXPECT_EQ(solve().pools[0], pools[0]);
  }
}

TEST_F(CApi, ALoadKeepsTheCallersCapacityAndYieldsToLaterOptions) {
  ScratchFolder folder;
  const std::string path = folder.write("problem.json", R"({"snugfit": 1, "options": {"seed": 5, "capacity": 100},
      "buffers": [{"id": "a", "live": [0, 1], "size": 8}]})");
  snugfit_set_option(solver_, "capacity", 7);
  ASSERT_EQ(snugfit_load(solver_, path.c_str()), SNUGFIT_OK);
  EXPECT_EQ(solve().status, SNUGFIT_INFEASIBLE);
  snugfit_set_option(solver_, "seed", 0);
  ASSERT_EQ(snugfit_dump(solver_, path.c_str()), SNUGFIT_OK);
  EXPECT_EQ(folder.read("problem.json").find("seed"), std::string::npos);
}

TEST_F(CApi, ALoadTakesWhatAFileCannotSay) {
  ScratchFolder folder;
  const std::string path = folder.write("problem.csv", "id,lower,upper,size,offset\na,0,1,8,0\nb,1,1,8,16\n");
  EXPECT_EQ(snugfit_load(solver_, path.c_str()), SNUGFIT_FILE_ERROR);
  snugfit_set_option(solver_, "upper", 2);
  snugfit_set_option(solver_, "free_pins", 1);
  ASSERT_EQ(snugfit_load(solver_, path.c_str()), SNUGFIT_OK);
  EXPECT_EQ(solve().peak, 16);
}

TEST_F(CApi, ExplainsOnlyTheCurrentResult) {
  set({0, 0}, {1, 1}, {8, 4});
  snugfit_set_option(solver_, "capacity", 9);
  snugfit_explanation why{};
  EXPECT_EQ(snugfit_explain(solver_, &why), SNUGFIT_INVALID);
  EXPECT_EQ(solve().status, SNUGFIT_INFEASIBLE);
  ASSERT_EQ(snugfit_explain(solver_, &why), SNUGFIT_OK);
  EXPECT_EQ(std::vector(why.spill, why.spill + why.spill_count), std::vector<std::size_t>{1});
  EXPECT_TRUE(std::string_view(why.text).starts_with("short: ")) << why.text;
}

TEST_F(CApi, TurnsEveryFaultIntoAnError) {
  snugfit_result result{};
  EXPECT_EQ(snugfit_solve(nullptr, &result), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_solve(solver_, nullptr), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_set_buffers(solver_, 1, nullptr, nullptr, nullptr), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_set_option(solver_, "capacity", -2), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_set_option(solver_, "speed", 1), SNUGFIT_INVALID);
  EXPECT_EQ(message(), "'speed' is not an option");
  EXPECT_EQ(snugfit_reserve(solver_, 0, 0, 1), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_load(solver_, ScratchFolder().path("missing").c_str()), SNUGFIT_FILE_ERROR);
  set({0}, {1}, {1});
  snugfit_add_alias(solver_, 0, 7, 0);
  EXPECT_EQ(snugfit_solve(solver_, &result), SNUGFIT_INVALID);
  EXPECT_EQ(snugfit_check(solver_, Column{0}.data(), nullptr, nullptr), SNUGFIT_INVALID);
  set({0, 2}, {1, 1}, {1, 1});
  EXPECT_EQ(snugfit_solve(solver_, &result), SNUGFIT_INVALID);
  EXPECT_EQ(message(), "buffer 1: upper 1 is below lower 2");
}

TEST_F(CApi, ACancelStopsOneSolveAndADumpReplaysAnother) {
  const Problem hard = test::Planted(2000, 1).problem;
  set(hard.lower, hard.upper, hard.size);
  snugfit_set_option(solver_, "work_limit", 20'000);
  snugfit_set_option(solver_, "seed", 5);
  snugfit_set_progress(
      solver_, [](void*, std::int64_t, std::int64_t, double) { return 1; }, nullptr);
  EXPECT_EQ(solve().stop, SNUGFIT_CANCELLED);
  snugfit_set_progress(solver_, nullptr, nullptr);
  const snugfit_result first = solve();
  EXPECT_NE(first.stop, SNUGFIT_CANCELLED);

  const ScratchFolder folder;
  ASSERT_EQ(snugfit_dump(solver_, folder.path("dump.json").c_str()), SNUGFIT_OK);
  const std::string replayed = Shell(folder, "snugfit solve dump.json --json").wait().out;
  EXPECT_NE(replayed.find("\"work\":" + std::to_string(first.work) + ","), std::string::npos) << replayed;

  const Column plan(first.offsets, first.offsets + hard.buffers());
  set({}, {}, {});
  snugfit_set_option(solver_, "seed", 0);
  ASSERT_EQ(snugfit_load(solver_, folder.path("dump.json").c_str()), SNUGFIT_OK);
  ASSERT_EQ(snugfit_buffer_count(solver_), hard.buffers());
  const snugfit_result second = solve();
  EXPECT_EQ(Column(second.offsets, second.offsets + hard.buffers()), plan);
}

}  // namespace
}  // namespace snugfit
