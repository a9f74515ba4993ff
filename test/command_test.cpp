// The built command, as a shell sees it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/rules.h"
#include "test/sample_problems.h"
#include "test/shell.h"

namespace snugfit {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Command : public testing::Test {
 protected:
  Command() {
    folder_.write("in.csv", kTwoBuffers);
    folder_.write("endless.csv", endless_problem());
    folder_.write("plan.csv", "old");
  }

  ShellResult run(const std::string& script) { return Shell(folder_, script).wait(); }

  Json run_json(const std::string& script, int status) {
    const ShellResult result = run(script + " --json");
    EXPECT_EQ(result.status, status) << script << ": " << result.err;
    return Json::parse(result.out);
  }

  void expect_error(const std::string& script, const std::string& cause) {
    SCOPED_TRACE(script);
    const ShellResult result = run(script);
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, testing::AllOf(StartsWith("snugfit: error: "), HasSubstr(cause)));
    EXPECT_EQ(std::count(result.err.begin(), result.err.end(), '\n'), 1);
    EXPECT_EQ(folder_.read("plan.csv"), "old");
  }

  ScratchFolder folder_;
};

TEST_F(Command, SolvesAndSummarises) {
  const ShellResult result = run("snugfit solve in.csv --output plan.csv");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, StartsWith("status   optimal"));
  EXPECT_THAT(result.out, HasSubstr("peak     2,048 bytes (2.00 KiB)\n"));
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(folder_.read("plan.csv"), kPlanOfTwo);
  EXPECT_THAT(folder_.names(), ElementsAre("endless.csv", "in.csv", "plan.csv"));
}

TEST_F(Command, PrintsJson) {
  Json summary = run_json("snugfit solve in.csv --capacity 2KiB --minimize --threads 2 --seed 7 --device cpu", 0);
  EXPECT_GT(summary.at("solve_seconds"), 0);
  EXPECT_GE(summary.at("work"), 0);
  summary.erase("solve_seconds");
  summary.erase("work");
  EXPECT_EQ(summary, Json::parse(R"({"status": "optimal", "peak": 2048, "lower_bound": 2048, "load": 2048, "waste": 0,
      "capacity": 2048, "buffers": 2, "stop": "finished", "reproducible": true, "contradiction": null,
      "objective": {"total_peak": 2048}, "objective_bounds": {"total_peak": 2048}, "pools": [], "explanation": null})"));
}

TEST_F(Command, SolvesTheExample) {
  EXPECT_EQ(run_json("snugfit solve '" SNUGFIT_SOURCE_DIR "/examples/unet.csv'", 0).at("status"), "optimal");
}

TEST_F(Command, InfeasibleExitsWithOneAndKeepsTheOutput) {
  const Json summary = run_json("snugfit solve in.csv --capacity 2kB --output plan.csv", 1);
  EXPECT_EQ(summary.at("status"), "infeasible");
  EXPECT_EQ(summary.at("peak"), nullptr);
  folder_.write("clash.csv", "id,lower,upper,size,offset\nfirst\xE9,0,2,4,0\nsecond,1,3,4,2\n");
  EXPECT_THAT(run_json("snugfit solve clash.csv --output plan.csv", 1).value("contradiction", ""), HasSubstr("second"));
  EXPECT_EQ(folder_.read("plan.csv"), "old");
}

TEST_F(Command, LimitsAreReported) {
  const Json timed = run_json("snugfit solve endless.csv --time-limit 10ms", 0);
  EXPECT_EQ(timed.at("stop"), "time_limit");
  EXPECT_EQ(timed.at("reproducible"), false);

  const Json counted = run_json("snugfit solve endless.csv --work-limit 1000", 0);
  EXPECT_EQ(counted.at("status"), "feasible");
  EXPECT_EQ(counted.at("stop"), "work_limit");
  EXPECT_EQ(counted.at("reproducible"), true);

  const std::string tight = " --capacity " + counted.at("lower_bound").dump();
  EXPECT_EQ(run_json("snugfit solve endless.csv --work-limit 1 --output plan.csv" + tight, 3).at("status"), "unknown");
  EXPECT_EQ(folder_.read("plan.csv"), "old");
}

TEST_F(Command, AcceptsEveryRuleSwitch) {
  std::string script = "snugfit solve";
  for (const RuleSwitch& rule : kRuleSwitches) script.append(" --disable ").append(rule.name);
  EXPECT_EQ(run_json(script + " in.csv", 0).at("peak"), 2048);
}

TEST_F(Command, HintsDoNotChangeThePlansColumns) {
  folder_.write("hints.csv", "id,offset\nb,1024\ngone,0\n");
  const ShellResult result = run("snugfit solve in.csv --hints hints.csv --output plan.csv");
  EXPECT_EQ(result.err, "snugfit: note: hints.csv: ignored 1 row whose id is not in the problem\n");
  EXPECT_EQ(folder_.read("plan.csv"), kPlanOfTwo);
}

TEST_F(Command, WorksInPipes) {
  const ShellResult result = run("cat in.csv | snugfit solve - --output -");
  EXPECT_EQ(result.out, kPlanOfTwo);
  EXPECT_THAT(result.err, StartsWith("status   optimal"));
  EXPECT_EQ(run("snugfit solve in.csv --output - | snugfit check in.csv -").status, 0);
}

TEST_F(Command, WritesToStreamsWithoutReplacingThem) {
  run("snugfit solve in.csv --output /dev/stdout >>plan.csv");
  EXPECT_EQ(folder_.read("plan.csv"), std::string("old") + kPlanOfTwo);
  EXPECT_EQ(run("mkfifo pipe; snugfit solve in.csv --output pipe >/dev/null & cat pipe; wait").out, kPlanOfTwo);
  EXPECT_TRUE(std::filesystem::is_fifo(folder_.path("pipe")));
}

TEST_F(Command, ChecksPlans) {
  folder_.write("good.csv", kPlanOfTwo);
  folder_.write("overlap.csv", "id,offset\na,0\nb,1023\n");
  folder_.write("short.csv", "id,offset\na,0\n");
  EXPECT_THAT(run("snugfit check in.csv good.csv").out, StartsWith("status   valid\npeak     2,048 bytes"));
  EXPECT_EQ(run_json("snugfit check in.csv good.csv --capacity 2k", 0).at("peak"), 2048);
  EXPECT_THAT(run_json("snugfit check in.csv good.csv --capacity 2047", 1).value("fault", ""), HasSubstr("capacity"));
  EXPECT_THAT(run_json("snugfit check in.csv overlap.csv", 1).value("fault", ""), HasSubstr("'a' and 'b' overlap"));
  EXPECT_EQ(run_json("snugfit check in.csv short.csv", 1).at("fault"), "short.csv: buffer 'b' is missing");
  expect_error("snugfit check in.csv endless.csv", "endless.csv, row 1: the header has no 'offset' column");
}

TEST_F(Command, BadInputGetsOneLine) {
  folder_.write("bad.csv", "id,lower,upper,size,extra\na,0,1,\"1\n2\",x\n");
  expect_error("snugfit solve bad.csv --output plan.csv --json",
               "bad.csv, row 2: size '1\\x0a2' is not a whole number");
  expect_error("snugfit solve - --output plan.csv <bad.csv", "standard input, row 2: ");
  expect_error("snugfit solve absent.csv --output plan.csv", "absent.csv: cannot read: No such file");
  expect_error("snugfit solve . --output plan.csv", ".: cannot read: Is a directory");
}

TEST_F(Command, BadUsageGetsOneLine) {
  expect_error("snugfit", "a command is required");
  expect_error("snugfit solve", "INPUT is required");
  expect_error("snugfit check - -", "only one file can come from standard input");
  for (const std::string flag :
       {"--capacity", "--time-limit", "--work-limit", "--threads", "--seed", "--device", "--disable", "--colour"}) {
    expect_error("snugfit solve in.csv --output plan.csv " + flag + "=-1", flag);
  }
  expect_error("snugfit solve in.csv --output ''", "--output");
}

TEST_F(Command, PrintsHelpAndVersion) {
  EXPECT_THAT(run("snugfit --version && snugfit solve --help").out,
              testing::AllOf(StartsWith("snugfit "), HasSubstr("--capacity"), HasSubstr("dominance")));
}

TEST_F(Command, MessagesCannotSteerTheTerminal) {
  folder_.write("bad.csv", "id,lower,upper,size\na,0,1,\x1B[2J\u009B\u00E9\n");
  expect_error("snugfit solve bad.csv", "'\\x1b[2J\\x9b\u00E9'");
}

}  // namespace
}  // namespace snugfit
