// The built command, as a shell sees it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/rules.h"
#include "test/support/sample_problems.h"
#include "test/support/shell.h"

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
      "capacity": 2048, "buffers": 2, "pinned": 1, "stop": "finished", "reproducible": true, "contradiction": null,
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

TEST_F(Command, NeverWritesOverAnInput) {
  run("ln -s in.csv soft; ln in.csv hard; cp in.csv chip; cp in.csv hints");
  for (const std::string command : {"solve in.csv -o ", "solve in.csv -c 1 --over-capacity ", "solve - <in.csv -o ",
                                    "convert in.csv --to json -o "}) {
    for (const char* output : {"./in.csv", "soft", "hard", "- >>in.csv"}) {
      expect_error("snugfit " + command + output, "this would replace");
    }
  }
  for (const std::string command :
       {"report soft -o hard", "report in.csv hints -o hints", "solve in.csv --architecture chip -o chip",
        "solve in.csv --hints hints --over-capacity hints"}) {
    expect_error("snugfit " + command, "this would replace");
  }
  EXPECT_EQ(folder_.read("in.csv"), kTwoBuffers);
  EXPECT_EQ(run("snugfit solve in.csv --hints hints --output hints >&2 && cat hints").out, kPlanOfTwo);
}

TEST_F(Command, EveryCommandTakesInclusiveTimes) {
  folder_.write("dump.csv", "id,lower,upper,size\na,0,2,8\nscratch,1,1,8\n");
  folder_.write("own.csv", "id,lower,upper,size,offset\na,0,2,8,0\nscratch,1,1,8,8\n");
  for (const auto& [command, answer] : std::initializer_list<std::pair<std::string, const char*>>{
           {"solve dump.csv --json -o new.csv", R"("peak":16)"},
           {"check dump.csv new.csv --json", R"("load":16)"},
           {"check dump.csv own.csv --json", R"("load":16)"},
           {"convert dump.csv --to csv -o -", "a,0,3,8\nscratch,1,2,8\n"},
           {"batch dump.csv", R"("peak":16)"},
           {"report dump.csv --json", R"("peak":16)"},
           {"simulate dump.csv --json", R"("load":16)"},
           {"bench dump.csv --manifest", "dump.csv,2,1,16,"}}) {
    const ShellResult refused = run("snugfit " + command);
    EXPECT_EQ(refused.status, 2) << command;
    EXPECT_THAT(refused.out + refused.err, HasSubstr("dump.csv, row 3: upper equals lower"));
    const ShellResult told = run("snugfit " + command + " --upper inclusive");
    EXPECT_EQ(told.status, 0) << command << told.out << told.err;
    EXPECT_THAT(told.out, HasSubstr(answer));
  }
  EXPECT_EQ(run_json("snugfit solve dump.csv --upper exclusive", 0).at("peak"), 8);
  expect_error("snugfit convert in.csv --to json -o - | snugfit solve - --upper inclusive",
               "only CSV can have inclusive");
}

TEST_F(Command, FreesPinsOnRequest) {
  folder_.write("old.csv", "id,lower,upper,size,offset\na,0,1,8,0\nb,1,2,8,8\n");
  EXPECT_EQ(run_json("snugfit solve old.csv", 0).at("peak"), 16);
  EXPECT_EQ(run_json("snugfit solve old.csv --free-pins -o new.csv", 0).at("peak"), 8);
  EXPECT_EQ(run("snugfit check old.csv new.csv").status, 1);
  EXPECT_EQ(run("snugfit check old.csv new.csv --free-pins").status, 0);
  EXPECT_EQ(run_json("snugfit convert old.csv --to json -o - | snugfit solve - --free-pins", 0).at("peak"), 8);
  expect_error("snugfit convert old.csv --to dsa -o - | snugfit solve - --free-pins", "must keep its problem's pins");
}

TEST_F(Command, SeedZeroBeatsAStoredSeed) {
  Json problem = Json::parse(run("snugfit generate planted -n 100 -o plain.json; cat plain.json").out);
  const auto plan = [this](const std::string& words) {
    return run("snugfit solve --work-limit 2000 -o - " + words).out;
  };
  const std::string with_seed_0 = plan("plain.json");
  bool seeds_matter = false;
  for (int seed = 1; seed < 30 && !seeds_matter; ++seed) {
    problem["options"] = {{"seed", seed}};
    folder_.write("stored.json", problem.dump());
    seeds_matter = plan("stored.json") != with_seed_0;
  }
  ASSERT_TRUE(seeds_matter);
  EXPECT_EQ(plan("stored.json --seed 0"), with_seed_0);
}

TEST_F(Command, FlagsBeatStoredOptions) {
  Json problem = Json::parse(run("snugfit convert endless.csv --to json -o -").out);
  problem["options"] = {{"minimize", true}, {"capacity", "1GiB"}, {"work_limit", 5000}};
  folder_.write("stored.json", problem.dump());
  EXPECT_EQ(run_json("snugfit solve stored.json", 0).at("stop"), "work_limit");
  const Json summary = run_json("snugfit solve stored.json --minimize=false -c 2.1GiB", 0);
  EXPECT_EQ(summary.at("stop"), "finished");
  EXPECT_EQ(summary.at("capacity"), 2'254'857'830);
}

TEST_F(Command, PrintsStatsOnRequest) {
  const std::string command = "snugfit solve '" SNUGFIT_SOURCE_DIR "/examples/accelerator.json'";
  EXPECT_FALSE(run_json(command, 0).contains("stats"));
  const Json stats = run_json(command + " --stats", 0).at("stats");
  EXPECT_GE(stats.at("parallelism"), 1);
  const Json& method = stats.at("methods").at(0);
  EXPECT_GT(method.at("calls"), 0);
  EXPECT_THAT(run(command + " --stats").out,
              testing::AllOf(HasSubstr("\n" + method.value("name", "?") + " "), HasSubstr("\nparallelism ")));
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
