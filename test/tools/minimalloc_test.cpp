// The stand-in for MiniMalloc's command, as its scripts see it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "test/support/shell.h"

namespace snugfit {
namespace {

// The pin leaves one plan within 12 bytes.
constexpr const char* kProblem = "id,lower,upper,size,offset\na,0,2,4,0\nb,1,3,8,\n";
constexpr const char* kPlan = "id,lower,upper,size,offset\na,0,2,4,0\nb,1,3,8,4\n";

class MiniMalloc : public testing::Test {
 protected:
  MiniMalloc() { folder_.write("in.csv", kProblem); }
  ShellResult run(const std::string& flags) { return Shell(folder_, "minimalloc " + flags).wait(); }

  ScratchFolder folder_;
};

TEST_F(MiniMalloc, TakesEverySpellingOfItsFlags) {
  for (const char* flags :
       {"--capacity=12 --input=in.csv --output=out.csv", "-capacity 12 -input in.csv -output=out.csv -timeout 1h30m",
        "--minimize_capacity --input in.csv --output out.csv --timeout=inf --novalidate --print_solution=false",
        "--capacity=12 --input=in.csv --output=out.csv --nocanonical_only --nosection_inference --dynamic_ordering=0 "
        "--check_dominance=false -nounallocated_floor --nostatic_preordering --dynamic_decomposition=no "
        "--monotonic_floor --hatless_pruning=True --preordering_heuristics=WAT,TAW"}) {
    folder_.write("out.csv", "old");
    const ShellResult result = run(flags);
    EXPECT_EQ(result.status, 0) << flags << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, testing::MatchesRegex("Elapsed time [0-9]+\\.[0-9]{3}s\n"));
    EXPECT_EQ(folder_.read("out.csv"), kPlan);
  }
}

TEST_F(MiniMalloc, ExitsWithOneForAnythingButAPlan) {
  for (const char* flags :
       {"--capacity=11 --input=in.csv --output=out.csv", "--input=in.csv", "--capacity=12",
        "--capacity=12 --input=missing.csv", "--capacity=x --input=in.csv", "--capacity",
        "--capacity=12 --input=in.csv --output=missing/out.csv", "--capacity=12 --input=in.csv --validate=maybe",
        "--capacity=12 --input=in.csv --what", "--capacity=12 --input=in.csv --output=./in.csv"}) {
    EXPECT_EQ(run(flags).status, 1) << flags;
  }
  EXPECT_EQ(folder_.names(), std::set<std::string>{"in.csv"});
  EXPECT_EQ(folder_.read("in.csv"), kProblem);
  EXPECT_THAT(run("--capacity=11 --input=in.csv").err,
              testing::HasSubstr("s\nminimalloc: error: no plan fits in a capacity of 11"));
}

TEST_F(MiniMalloc, TakesWhatMiniMallocTakesAndKeepsItsIds) {
  for (const std::string rows : {"a,0,1,4\nb,1,2,4\nsum,2,3,8\n", " a ,0,1,4\nb\"1,1,2,4\n\"c\",2,3,4\n,3,4,4\n",
                                 "x,0,1,4\nx,1,2,4\n", "never,0,0,8\n", "@main,0,1,4\n-3,1,2,4\n'=a,2,3,4\n"}) {
    folder_.write("in.csv", "id,lower,upper,size\n" + rows);
    EXPECT_EQ(run("--capacity=8 --input=in.csv --output=- | cut -d, -f1-4").out, folder_.read("in.csv"));
  }
}

TEST_F(MiniMalloc, RefusesARowThatTotalsTheTimesToo) {
  for (const std::string total : {"Total,3,9,8", "Total,1,5,8"}) {
    folder_.write("in.csv", "id,lower,upper,size\na,1,4,4\nb,2,5,4\n" + total);
    EXPECT_THAT(run("--capacity=99 --input=in.csv").err, testing::HasSubstr("row 4: this looks like a row of totals"));
  }
}

TEST_F(MiniMalloc, SolvesWhatMiniMallocWouldMisreadOrPassOver) {
  for (const auto& [problem, plan] : std::initializer_list<std::pair<const char*, const char*>>{
           {"id,lower,upper,size,hint\na,0,2,10,-2\n", "id,lower,upper,size,offset\na,0,2,10,0\n"},
           {"id,lower,upper,size,gaps\na,2,6,10,0-3 5-8 9-12\n",
            "id,lower,upper,size,gaps,offset\na,2,6,10,2-3 5-6,0\n"},
           {"id,lower,upper,size,gaps\na,0,2,10,0-1@0:2 1-2@8:10\nb,0,2,6,\n",
            "id,lower,upper,size,gaps,offset\na,0,2,10,0-1@0:2 1-2@8:10,0\nb,0,2,6,,2\n"},
           {"id,lower,upper,size\n=1+1,0,2,10\n", "id,lower,upper,size,offset\n\"'=1+1\",0,2,10,0\n"},
           {"id;lower;upper;size\n'=a;0;2;10\n", "id,lower,upper,size,offset\n\"'=a\",0,2,10,0\n"},
           {"size;id;lower;upper\n10;a,b;0;2\n", "id,lower,upper,size,offset\n\"a,b\",0,2,10,0\n"}}) {
    folder_.write("in.csv", problem);
    EXPECT_EQ(run("--capacity=10 --input=in.csv --output=-").out, plan);
  }
}

TEST_F(MiniMalloc, ValidatesAndDrawsWithIdsAsComments) {
  folder_.write("in.csv", "id,lower,upper,size\n\"a\n\\input{x}\",0,2,4\n");
  const ShellResult result = run("--capacity=8 --input=in.csv --validate --print_solution");
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.err.ends_with("s\nValidation PASS, height 4\n")) << result.err;
  EXPECT_NE(result.out.find("(0.00000,0.00000) rectangle (17.00000,4.25000); % ID = \"a \\input{x}\"\n"),
            std::string::npos)
      << result.out;
  EXPECT_TRUE(result.out.ends_with("\\end{document}\n"));
}

}  // namespace
}  // namespace snugfit
