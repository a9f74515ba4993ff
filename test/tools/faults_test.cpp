// No fault leaves a partial file or ends in success, in any command. test/tools/fault_sweep.py goes further.
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "test/support/sample_problems.h"
#include "test/support/shell.h"

namespace snugfit {
namespace {

struct Writer {
  const char* command;  // the output's path follows
  const char* output;
  int error_status = 2;
};

constexpr std::array kWriters{
    Writer{"snugfit solve in.csv --work-limit 1 --output ", "out.csv"},
    Writer{"snugfit solve in.json --work-limit 1 --output ", "out.json"},
    Writer{"snugfit solve in.csv --work-limit 1 --capacity 1 --no-explain --over-capacity ", "out.csv"},
    Writer{"snugfit convert in.json --to csv --output ", "out.csv"},
    Writer{"snugfit convert in.csv --to json --output ", "out.json"},
    Writer{"snugfit convert in.csv --to dsa --output ", "out.json"},
    Writer{"snugfit report in.csv --work-limit 1 --output ", "out.svg"},
    Writer{"snugfit generate planted --output ", "out.csv"},
    Writer{"minimalloc --input in.csv --capacity 1GiB --output ", "out.csv", 1},
};

// Leaves descriptor 4 on a pipe that nothing reads.
constexpr const char* kClosePipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; ";

class Faults : public testing::Test {
 protected:
  Faults() {
    folder_.write("in.csv", endless_problem());
    folder_.write("two.csv", kTwoBuffers);
    for (const char* name : {"out.csv", "out.json", "out.svg"}) folder_.write(name, "old");
    run("snugfit convert in.csv --output in.json");
  }

  ShellResult run(const std::string& script) { return Shell(folder_, script).wait(); }

  void expect_failure(const std::string& script, const std::string& cause, int status = 2) {
    SCOPED_TRACE(script);
    const std::set<std::string> before = folder_.names();
    const ShellResult result = run(script);
    EXPECT_EQ(result.status, status);
    EXPECT_NE((result.err + result.out).find(cause), std::string::npos) << result.err;
    EXPECT_EQ(folder_.names(), before);
    EXPECT_EQ(folder_.read("out.csv") + folder_.read("out.json") + folder_.read("out.svg"), "oldoldold");
  }

  ScratchFolder folder_;
};

TEST_F(Faults, AWriteThatFailsHalfwayKeepsTheOldFile) {
  for (const auto& [command, output, status] : kWriters) {
    expect_failure(std::string("ulimit -f 4; ") + command + output, "cannot write: File too large", status);
  }
  run("mkdir folder");
  expect_failure("ulimit -f 4; snugfit batch in.csv --work-limit 1 --output folder", "File too large");
  expect_failure("ulimit -f 1; snugfit bench two.csv --seeds 9 --algorithms snugfit --output folder", "File too large");
  EXPECT_EQ(run("ls -A folder").out, "manifest.csv\n");
}

TEST_F(Faults, AnOutputThatTakesNothingIsAnError) {
  for (const auto& [text, output, status] : kWriters) {
    const std::string command = text;
    expect_failure(command + "/dev/full", "No space left", status);
    expect_failure(command + "absent/" + output, "No such file", status);
    expect_failure(kClosePipe + command + "- >&4", "Broken pipe", status);
  }
}

TEST_F(Faults, AStandardOutputThatTakesNothingIsAnError) {
  folder_.write("plan.csv", kPlanOfTwo);
  for (const std::string command : {"solve two.csv", "check two.csv plan.csv", "batch two.csv", "report two.csv --json",
                                    "simulate two.csv", "bench two.csv --algorithms snugfit", "--help"}) {
    expect_failure("snugfit " + command + " >/dev/full", "standard output: cannot write: No space left");
    expect_failure(kClosePipe + ("snugfit " + command) + " >&4", "Broken pipe");
  }
}

TEST_F(Faults, AClosedStreamNeverBecomesAFile) {
  expect_failure("snugfit check two.csv - <&-", "standard input: cannot read");
  Shell shell(folder_, "exec snugfit solve in.csv --time-limit inf >&-");
  shell.wait_until_it_catches(SIGINT);
  EXPECT_EQ(std::filesystem::read_symlink("/proc/" + std::to_string(shell.process()) + "/fd/1"), "/dev/null");
  shell.send(SIGINT);
  EXPECT_EQ(shell.wait().status, 2);
}

TEST_F(Faults, AnUnwritableOutputIsFoundBeforeSolving) {
  for (const std::string command : {"solve", "report", "batch", "bench"}) {
    expect_failure("snugfit " + command + " in.csv --time-limit inf --output two.csv/below", "Not a directory");
  }
}

TEST_F(Faults, RunningOutOfMemoryIsAnError) {
  const std::string cap = "ulimit -v 100000; ";
  if (run(cap + "snugfit --version").status != 0) GTEST_SKIP() << "sanitizers cannot start under a memory cap";
  const std::string rows = "{ echo id,lower,upper,size; yes a,0,1,1 2>&-; } | (" + cap;
  expect_failure(rows + "snugfit solve - --output out.csv)", "error: out of memory");
  expect_failure(rows + "snugfit batch /dev/stdin --threads 1)", R"("error":"out of memory")");
  expect_failure(rows + "minimalloc --input - --output out.csv)", "error: out of memory", 1);
  expect_failure(cap + "snugfit generate planted -n 10000000 --output out.csv", "error: out of memory");
}

TEST_F(Faults, ASignalLeavesTheBestPlanSoFarButOnlyCtrlCSucceeds) {
  for (const int signal : {SIGINT, SIGTERM}) {
    folder_.write("out.csv", "old");
    Shell shell(folder_, "exec snugfit solve in.csv --time-limit inf --output out.csv --json");
    shell.wait_until_it_catches(signal);
    shell.send(signal);
    const ShellResult result = shell.wait();
    EXPECT_EQ(result.status, signal == SIGINT ? 0 : -SIGTERM) << result.err;
    EXPECT_NE(result.out.find(R"("stop":"cancelled")"), std::string::npos) << result.out;
    EXPECT_EQ(run("snugfit check in.csv out.csv").status, 0);
  }
}

TEST_F(Faults, ASecondInterruptKills) {
  // Nothing reads the pipe, so the plan can never be written.
  Shell shell(folder_, "mkfifo pipe; exec snugfit solve two.csv --output pipe");
  shell.wait_until_it_catches(SIGINT);
  while (!shell.has_ended()) {
    shell.send(SIGINT);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_EQ(shell.wait().status, -SIGINT);
}

}  // namespace
}  // namespace snugfit
