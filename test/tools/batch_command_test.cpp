// snugfit batch, as a shell sees it.
#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "test/support/sample_problems.h"
#include "test/support/shell.h"

namespace snugfit {
namespace {

constexpr const char* kLine = R"({"snugfit": 1, "buffers": [{"id": "a", "live": [0, 2], "size": 7}]})";

std::string csv_of_size(int size) { return "id,lower,upper,size\na,0,2," + std::to_string(size) + "\n"; }

// What follows the key in each line of the output, up to the next comma; "-" where it is absent.
std::string column(const std::string& lines, const std::string& key) {
  std::istringstream stream(lines);
  std::string values;
  for (std::string line; std::getline(stream, line);) {
    const std::size_t at = line.find('"' + key + "\":");
    const std::size_t begin = at + key.size() + 3;
    values += values.empty() ? "" : " ";
    values += at == std::string::npos ? "-" : line.substr(begin, line.find_first_of(",}", begin) - begin);
  }
  return values;
}

class BatchCommand : public testing::Test {
 protected:
  BatchCommand() {
    std::filesystem::create_directories(folder_.path("in/deep"));
    folder_.write("in/a.csv", csv_of_size(4));
    folder_.write("in/deep/b.csv", csv_of_size(9));
    folder_.write("in/notes.txt", "not a problem");
  }
  ShellResult run(const std::string& script) { return Shell(folder_, script).wait(); }

  // Waits until the run has finished in/a.csv.
  ShellResult interrupt(const std::string& command) {
    std::filesystem::remove(folder_.path("out/a.csv"));
    Shell shell(folder_, "exec " + command);
    while (folder_.read("out/a.csv").empty() && !shell.has_ended()) std::this_thread::yield();
    shell.send(SIGINT);
    return shell.wait();
  }

  ScratchFolder folder_;
};

TEST_F(BatchCommand, ReportsEachFileInOrderWhateverTheOthersDo) {
  folder_.write("in/bad.csv", csv_of_size(-1));
  const ShellResult result = run("snugfit batch in missing.csv --capacity 8");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(column(result.out, "input"), R"("in/a.csv" "in/bad.csv" "in/deep/b.csv" "missing.csv")");
  EXPECT_EQ(column(result.out, "status"), R"("optimal" "error" "infeasible" "error")");
  EXPECT_EQ(column(result.out, "offsets"), "[0] - - -");
  EXPECT_EQ(run("snugfit batch in/a.csv in/deep --capacity 8").status, 1);
}

TEST_F(BatchCommand, ReadsJsonLines) {
  folder_.write("lines", "\xEF\xBB\xBF" + std::string(kLine) + "\r\n\r\n{oops\n // a comment\n" + kLine);
  const ShellResult result = run("snugfit batch <lines");
  EXPECT_EQ(column(result.out, "input"), R"("line 1" "line 3" "line 5")");
  EXPECT_EQ(column(result.out, "peak"), "7 - 7");
  const ShellResult indented = run("snugfit batch <'" SNUGFIT_SOURCE_DIR "/examples/accelerator.json'");
  EXPECT_EQ(indented.out, "");
  EXPECT_NE(indented.err.find("each problem on one line"), std::string::npos) << indented.err;
}

TEST_F(BatchCommand, AnswersALineBeforeTheNextComes) {
  folder_.write("line", std::string(kLine) + "\n");
  const ShellResult result =
      run("mkfifo back; { cat line; head -n 1 back >answer; } | snugfit batch >back; cat answer");
  EXPECT_EQ(column(result.out, "peak"), "7");
}

TEST_F(BatchCommand, SolvesAgainOnlyWhatHasChanged) {
  const std::string command = "snugfit batch in --output in/plans";
  EXPECT_EQ(column(run(command).out, "resumed"), "- -");
  EXPECT_EQ(folder_.read("in/plans/deep/b.csv"), "id,lower,upper,size,offset\na,0,2,9,0\n");
  EXPECT_EQ(column(run(command).out, "resumed"), "true true");
  folder_.write("in/a.csv", csv_of_size(5));
  const ShellResult changed = run(command);
  EXPECT_EQ(column(changed.out, "resumed"), "- true");
  EXPECT_EQ(column(changed.out, "peak"), "5 9");
  EXPECT_EQ(column(run("rm in/plans/deep/b.csv; " + command).out, "resumed"), "true -");
  EXPECT_EQ(column(run("truncate -s 27 in/plans/a.csv; " + command).out, "resumed"), "- true");
  EXPECT_EQ(column(run("sed -i 's/^[^ ]*/0.0.1/' in/plans/.snugfit-done/a.csv; " + command).out, "resumed"), "- true");
  EXPECT_EQ(column(run(": >in/plans/.snugfit-done/a.csv; " + command).out, "status"), R"("optimal" "optimal")");
  for (const char* flag :
       {" --seed 0", " --seed 1", " --seed 1 --free-pins", " --seed 1 --free-pins --upper inclusive"}) {
    EXPECT_EQ(column(run(command + flag).out, "resumed"), "- -") << flag;
  }
}

TEST_F(BatchCommand, ResumesAfterAnInterrupt) {
  folder_.write("in/b.csv", endless_problem());
  const std::string command = "snugfit batch in --output out --time-limit inf";
  EXPECT_EQ(interrupt(command).status, 3);
  EXPECT_FALSE(column(interrupt(command).out, "resumed").starts_with("- true"));

  folder_.write("in/b.csv", csv_of_size(6));
  const ShellResult second = run(command);
  EXPECT_EQ(second.status, 0);
  EXPECT_TRUE(column(second.out, "resumed").starts_with("true - "));
  EXPECT_EQ(column(second.out, "peak"), "4 6 9");
}

TEST_F(BatchCommand, AnInterruptNeverLeavesAWorsePlan) {
  folder_.write("in/b.csv", endless_problem());
  const auto peak = [this] { return std::stoll(column(run("snugfit check in/b.csv out/b.csv --json").out, "peak")); };
  run("snugfit batch in --output out --work-limit 50000");
  const auto before = peak();
  EXPECT_EQ(interrupt("snugfit batch in --output out --time-limit inf --disable heuristics").status, 3);
  EXPECT_LE(peak(), before);

  const ShellResult unknown =
      run("snugfit batch in/b.csv --output out --work-limit 0 --capacity " + std::to_string(before));
  EXPECT_EQ(column(unknown.out, "status") + column(unknown.out, "kept") + column(unknown.out, "plan"),
            R"("unknown"true"out/b.csv")");
  EXPECT_LE(peak(), before);
}

TEST_F(BatchCommand, RemovesAPlanThatNoLongerHolds) {
  const std::string command = "snugfit batch in --output out --capacity 9";
  for (const int size : {10, -1}) {
    folder_.write("in/a.csv", csv_of_size(4));
    EXPECT_EQ(run(command + " && test -s out/a.csv").status, 0);
    folder_.write("in/a.csv", csv_of_size(size));
    EXPECT_EQ(column(run(command).out, "plan"), R"(- "out/deep/b.csv")");
    EXPECT_FALSE(std::filesystem::exists(folder_.path("out/a.csv")));
  }
}

TEST_F(BatchCommand, ReplacesOnlyWhatABatchWrote) {
  run("snugfit batch in --output plans; mkdir in/v2; cp in/a.csv in/v2");
  for (const char* paths : {"plans --output in", "in --output in/v2"}) {
    const ShellResult result = run(std::string("snugfit batch ") + paths);
    EXPECT_EQ(result.status, 2) << paths;
    EXPECT_NE(result.err.find("which no batch wrote"), std::string::npos) << result.err;
  }
  EXPECT_EQ(folder_.read("in/a.csv") + folder_.read("in/v2/a.csv"), csv_of_size(4) + csv_of_size(4));

  for (const std::string before : {"", "echo >plans/.snugfit-done/a.csv; "}) {
    folder_.write("plans/a.csv", csv_of_size(7));
    EXPECT_EQ(column(run(before + "snugfit batch in/a.csv --output plans").out, "status"), R"("error")");
    EXPECT_EQ(column(run("snugfit batch in/a.csv --output plans -c 1").out, "status"), R"("error")");
    EXPECT_EQ(folder_.read("plans/a.csv"), csv_of_size(7));
  }
}

TEST_F(BatchCommand, NeverWritesOverAProblemOrAnotherPlan) {
  folder_.write("in/deep/a.csv", csv_of_size(1));
  for (const char* paths :
       {"in --output in", "in/a.csv --output ./in/deep/..", "in/a.csv in/deep/a.csv --output out"}) {
    const ShellResult result = run(std::string("snugfit batch ") + paths);
    EXPECT_EQ(result.status, 2) << paths;
    EXPECT_NE(result.err.find("would replace"), std::string::npos) << result.err;
  }
  EXPECT_EQ(folder_.read("in/a.csv"), csv_of_size(4));
}

}  // namespace
}  // namespace snugfit
