// What a solve's summary says about its pins, its stop and its work.
#include "tools/cli/summary.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace snugfit::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Summary : public testing::Test {
 protected:
  Summary() {
    problem_.lower = {0, 1, 2};
    problem_.upper = {1, 2, 3};
    problem_.size = {8, 8, 8};
    result_.status = Status::kFeasible;
  }
  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(summary_.json()); }

  Problem problem_;
  Result result_;
  std::optional<Explanation> explanation_;
  SolveSummary summary_{problem_, result_, explanation_, std::nullopt, 0};
};

TEST_F(Summary, CountsThePins) {
  EXPECT_THAT(summary_.text(), Not(HasSubstr("pinned")));
  problem_.pin = {0, kNoOffset, 8};
  EXPECT_THAT(summary_.text(), HasSubstr("pinned   2 of them"));
  EXPECT_EQ(json()["pinned"], 2);
}

TEST_F(Summary, CountsTheFewestOperatorsThatMoved) {
  problem_.graph.operators.resize(5);
  result_.order = {4, 0, 2, 1, 3};
  EXPECT_THAT(summary_.text(), HasSubstr("order    2 of 5 operators moved"));
  EXPECT_EQ(json()["order"][0], "4");
}

TEST_F(Summary, GivesTheReasonForStopping) {
  result_.stop = Stop::kExhausted;
  EXPECT_THAT(summary_.text(), HasSubstr("nothing left to try"));
  EXPECT_EQ(json()["stop"], "exhausted");
  EXPECT_EQ(json()["reproducible"], true);
  result_.stop = Stop::kOutOfMemory;
  EXPECT_THAT(summary_.text(), HasSubstr("memory ran out"));
  EXPECT_EQ(json()["stop"], "out_of_memory");
  EXPECT_EQ(json()["reproducible"], false);
}

TEST_F(Summary, ListsTheMethodsOnRequest) {
  result_.work = 4000;
  result_.stats = {{{"first", 1'000'000, 1, 1}, {"second", 3'000'000, 7, 2}}, 2'000'000};
  EXPECT_THAT(summary_.text(), Not(HasSubstr("second")));
  EXPECT_FALSE(json().contains("stats"));
  summary_.stats = true;
  EXPECT_THAT(summary_.text(), ContainsRegex("second +3,000 +75.0% +7 +2\nparallelism 2.0\n"));
  EXPECT_EQ(json()["stats"], nlohmann::json::parse(R"({"parallelism": 2.0, "methods": [
      {"name": "first", "work": 1000, "calls": 1, "gains": 1},
      {"name": "second", "work": 3000, "calls": 7, "gains": 2}]})"));
}

}  // namespace
}  // namespace snugfit::cli
