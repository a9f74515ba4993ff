#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/csv/csv_format.h"
#include "io/file_error.h"
#include "io/output_file.h"
#include "test/support/scratch_folder.h"

namespace snugfit {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class PlanCsv : public testing::Test {
 protected:
  Problem problem_of(const std::string& text) { return read_problem_csv(folder_.write("in.csv", text), notes_); }

  std::string written(const Problem& problem, const std::vector<Bytes>& offsets) {
    OutputFile output(folder_.path("plan.csv"));
    write_plan_csv(problem, offsets, output);
    output.commit();
    return folder_.read("plan.csv");
  }

  MatchedPlan plan_of(const std::string& text) {
    return read_plan_csv(InputFile(folder_.write("plan.csv", text)), two_, notes_);
  }
  std::string mismatch_of(const std::string& rows) {
    return plan_of("id,lower,upper,size,offset\n" + rows).mismatch.value_or("none");
  }
  std::vector<Bytes> hints_of(const std::string& text) {
    return read_hints_csv(InputFile(folder_.write("plan.csv", text)), two_, notes_);
  }

  ScratchFolder folder_;
  Notes notes_;
  Problem two_ = problem_of("id,lower,upper,size,hint\na,0,2,4,9\nb,1,3,8,\n");
};

TEST_F(PlanCsv, WritesOnlyTheColumnsInUse) {
  EXPECT_EQ(written(problem_of("size,id,upper,lower,alignment,hint,gaps,offset\n4,a,2,0,1,-1,,8\n"), {8}),
            "id,lower,upper,size,offset\na,0,2,4,8\n");
}

TEST_F(PlanCsv, WritesEveryColumnHalfOpen) {
  const Problem problem = problem_of("id,start,end,size,gaps,hint,alignment\na,0,8,8,6-6 3-4@2:6,,\nb,0,0,1,,5,4\n");
  EXPECT_EQ(written(problem, {0, Bytes{1} << 33}),
            "id,lower,upper,size,alignment,hint,gaps,offset\n"
            "a,0,9,8,1,-1,3-5@2:6 6-7,0\n"
            "b,0,1,1,4,5,,8589934592\n");
}

TEST_F(PlanCsv, IdsSurviveARoundTrip) {
  const std::vector<std::string> ids{"007",          "a,b",    "\"",   "say \"hi\"", " padded\t",
                                     "two\r\nlines", "卷积;1", "\xE9", "#",          "=1+1",
                                     "'=1+1",        "''@x(",  "'a",   " =2",        "a;=1"};
  Problem problem;
  for (const std::string& id : ids) problem.names.push_back(id);
  problem.lower = problem.upper = problem.size = std::vector<Bytes>(ids.size(), 0);
  const Problem again = problem_of(written(problem, problem.size));
  ASSERT_EQ(again.buffers(), ids.size());
  for (std::size_t buffer = 0; buffer < ids.size(); ++buffer) EXPECT_EQ(again.name_of(buffer), ids[buffer]);
}

TEST_F(PlanCsv, FormulasStayTextAndOtherIdsKeepTheirBytes) {
  const auto cell_of = [this](const std::string& id) {
    const std::string plan = written(problem_of("id,lower,upper,size\n\"" + id + "\",0,1,1\n"), {0});
    return plan.substr(plan.find('\n') + 1, plan.rfind(",0,1,1") - plan.find('\n') - 1);
  };
  for (const std::string id : {"=1+1", "+A1", "-2+3", "@SUM(A1)", "-cmd|x!A0", "\t=1", " =1"}) {
    EXPECT_EQ(cell_of(id), "\"'" + id + '"');
  }
  EXPECT_EQ(cell_of("a;=1+1"), "\"a;=1+1\"");
  for (const char* id : {"@main", "@main/conv:0", "-3", "+1.5", "-", "'a", "a=b", "a;b"}) EXPECT_EQ(cell_of(id), id);
}

TEST_F(PlanCsv, FormulasMatchWhetherMarkedOrBare) {
  two_ = problem_of("id,lower,upper,size\n'=a,0,2,4\n=a,1,3,8\n");
  for (const std::string& plan :
       {written(two_, {8, 0}), std::string("id,offset\n'=a,0\n''=a,8\n"), std::string("id,offset\n'=a,8\n=a,0\n")}) {
    EXPECT_EQ(plan_of(plan).mismatch, std::nullopt) << plan;
    EXPECT_THAT(plan_of(plan).offsets, ElementsAre(8, 0)) << plan;
    EXPECT_THAT(hints_of(plan), ElementsAre(8, 0)) << plan;
  }
}

TEST_F(PlanCsv, MatchesRowsById) {
  for (const char* text : {"offset,id\n4,b\n0,a\n", "id,start,end,size,offset\na,0,1,4,0\nb,1,2,8,4\n"}) {
    const MatchedPlan plan = plan_of(text);
    EXPECT_EQ(plan.mismatch, std::nullopt);
    EXPECT_THAT(plan.offsets, ElementsAre(0, 4));
  }
}

TEST_F(PlanCsv, NamesEachKindOfMismatch) {
  EXPECT_THAT(mismatch_of("a,0,2,4,0\n"), EndsWith("plan.csv: buffer 'b' is missing"));
  EXPECT_THAT(mismatch_of("c,0,2,4,0\n"), EndsWith("row 2: buffer 'c' is not in the problem"));
  EXPECT_THAT(mismatch_of("a,0,2,4,0\na,0,2,4,0\n"), EndsWith("row 3: buffer 'a' is placed twice"));
  EXPECT_THAT(mismatch_of("a,0,2,4,\n"), EndsWith("row 2: buffer 'a' has no offset"));
  EXPECT_THAT(mismatch_of("a,1,2,4,0\n"), EndsWith("has lower 1, but the problem says 0"));
  EXPECT_THAT(mismatch_of("a,0,1,4,0\n"), EndsWith("has upper 1, but the problem says 2"));
  EXPECT_THAT(mismatch_of("a,0,2,3,0\n"), EndsWith("has size 3, but the problem says 4"));
}

TEST_F(PlanCsv, AMalformedPlanIsAnErrorEvenAfterAMismatch) {
  EXPECT_THROW(plan_of("id,lower,upper,size\na,0,2,4\n"), FileError);
  EXPECT_THROW(plan_of("id,offset\nc,0\nb,four\n"), FileError);
}

TEST_F(PlanCsv, HintsMayComeFromAnotherProblem) {
  EXPECT_THAT(hints_of("id,size,offset\ngone,1,0\nb,999,16\n"), ElementsAre(9, 16));
  EXPECT_THAT(notes_, ElementsAre(EndsWith("ignored 1 row whose id is not in the problem")));
  EXPECT_THAT(hints_of("id,offset\na,2\nb,\n"), ElementsAre(2, kNoOffset));
  EXPECT_THROW(hints_of("id,offset\na,0\na,4\n"), FileError);
  EXPECT_THROW(hints_of("id,offset\na,-2\n"), FileError);
}

}  // namespace
}  // namespace snugfit
