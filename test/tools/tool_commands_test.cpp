// report, simulate, bench and generate, as a shell sees them.
#include <gtest/gtest.h>

#include <algorithm>

#include "io/json/json.h"
#include "test/support/has_text.h"
#include "test/support/shell.h"
#include "tools/compare/runs.h"

namespace snugfit {
namespace {

class Tools : public testing::Test {
 protected:
  Tools() {
    // In order of time, c finds the hole that a left too small.
    folder_.write("in.csv", "id,lower,upper,size\na,0,1,4\nb,0,3,4\nc,1,3,8\n");
    folder_.write("pools.json", R"({"snugfit": 1, "pools": [{"name": "sram", "capacity": 8}, {"name": "dram"}],
      "buffers": [{"id": "a", "live": [0, 2], "size": 8, "pool": "sram"},
                  {"id": "b", "live": [1, 3], "size": 4, "pool": "dram", "pin": 0}]})");
  }

  // Returns all that it printed.
  std::string run(const std::string& script, int status = 0) {
    const ShellResult result = Shell(folder_, script).wait();
    EXPECT_EQ(result.status, status) << script << ": " << result.err;
    return result.out + result.err;
  }

  ScratchFolder folder_;
};

TEST_F(Tools, ReportSolvesOrTakesAPlan) {
  run("snugfit report in.csv -o page.html && snugfit report in.csv -o picture.SVG");
  EXPECT_TRUE(has(folder_.read("page.html"), R"("title":"in.csv","verdict":"optimal")"));
  EXPECT_TRUE(has(folder_.read("picture.SVG"), "peak 12 B"));

  folder_.write("plan.csv", "id,offset\na,0\nb,4\nc,10\n");
  const JsonDocument figures(run("snugfit report in.csv plan.csv --json"), "figures");
  const JsonValue at_peak = figures.root()["pools"].items()[0]["at_peak"];
  EXPECT_EQ(at_peak["time"].integer(), 1);
  EXPECT_EQ(at_peak["largest_free"].integer(), 4);
  EXPECT_DOUBLE_EQ(at_peak["external"].number(), 1.0 / 3);

  EXPECT_TRUE(has(run("snugfit report pools.json -o pools.svg && cat pools.svg"), "dram · peak 4 B"));
  EXPECT_TRUE(has(run("snugfit report pools.json --json --note 'a, b\nc'"), R"("notes":["a, b", "c"])"));
}

TEST_F(Tools, ReportSaysWhenThereIsNoPlan) {
  folder_.write("plan.csv", "id,offset\na,0\nb,0\nc,8\n");
  EXPECT_TRUE(has(run("snugfit report in.csv plan.csv -o page.html", 1), "'a'"));
  const std::string explained = run("snugfit report in.csv -c 11 --json", 1);
  EXPECT_TRUE(has(explained, R"("status":"infeasible","valid":false)"));
  EXPECT_TRUE(has(explained, "short: by 1 byte"));
  EXPECT_TRUE(has(explained, R"("buffers":["c", "b"])"));
  EXPECT_TRUE(has(explained, R"("capacity":11,"peak":12)"));
  EXPECT_TRUE(has(run("snugfit report in.csv -o plan.csv", 2), ".html or .svg"));
  EXPECT_TRUE(has(folder_.read("plan.csv"), "id,offset"));
}

TEST_F(Tools, SimulateSetsThePlanBesideTheAllocators) {
  const JsonDocument free(run("snugfit simulate in.csv --json"), "free");
  const JsonItems rows = free.root()["pools"].items()[0]["allocators"].items();
  EXPECT_EQ(rows[0]["peak"].integer(), 12);
  EXPECT_EQ(rows[1]["name"].text(), "first-fit");
  EXPECT_DOUBLE_EQ(rows[1]["plan_saves"].number(), 0.25);
  EXPECT_EQ(rows[rows.size() - 1]["bytes_moved"].integer(), 4);
  EXPECT_TRUE(has(run("snugfit simulate in.csv -c 12 | grep first-fit"), "33.33%"));
  EXPECT_TRUE(has(run("snugfit simulate in.csv -c 11"), "static plan infeasible"));
  EXPECT_TRUE(has(run("snugfit simulate pools.json"), R"(pool "dram": load 4 B)"));
}

TEST_F(Tools, BenchWritesResultsAndRebuildsItsReports) {
  const std::string table = run("snugfit bench in.csv pools.json --seeds 2 --repetitions 2 --work-limit 1000 -o out");
  EXPECT_TRUE(has(table, "trivial: skipped on pools.json: does not handle pins"));
  const std::vector<snugfit::Run> runs = read_runs(folder_.path("out/results.jsonl"));
  EXPECT_EQ(std::ranges::count(runs, "snugfit", &snugfit::Run::algorithm), 8);
  EXPECT_EQ(std::ranges::count(runs, "trivial", &snugfit::Run::algorithm), 3);
  EXPECT_TRUE(has(folder_.read("out/summary.csv"), "in.csv,3,12,mlir-best-fit,,2,feasible,16,0.333"));
  EXPECT_EQ(run("snugfit bench --from out/results.jsonl -o again"), table);
  run("rm out/manifest.csv && diff -r out again");

  EXPECT_TRUE(has(run("head -c 400 out/results.jsonl | snugfit bench --from -", 2), "row 2"));
  folder_.write("in.csv", "id,lower,upper,size\na,0,1,4\n");
  EXPECT_TRUE(has(run("snugfit bench in.csv --from out/results.jsonl -o out", 2), "different problems"));
  run("diff out/results.jsonl again/results.jsonl");
}

TEST_F(Tools, BenchComparesOrdersAndTakesClocks) {
  run("snugfit generate dataflow -n 60 -o graph.json && snugfit generate training -n 60 --constraints streams -o "
      "clocks.json");
  const std::string table = run("snugfit bench graph.json clocks.json --work-limit 20000 -o out");
  EXPECT_TRUE(has(table, "trivial: skipped on clocks.json: does not handle clocks"));
  const std::vector<snugfit::Run> runs = read_runs(folder_.path("out/results.jsonl"));
  EXPECT_EQ(std::ranges::count(runs, "depth-first", &snugfit::Run::algorithm), 1);
  for (const snugfit::Run& other : runs) {
    if (other.problem != "graph.json") continue;
    EXPECT_TRUE(other.fits()) << other.algorithm;
    EXPECT_LE(runs[0].peak, other.peak) << other.algorithm;
  }
}

TEST_F(Tools, BenchNeverWritesOverAnInput) {
  const std::string bench = "snugfit bench --algorithms trivial ";
  run("mkdir -p out/projected && cp in.csv out/summary.csv && ln -s ../../in.csv out/projected/in.csv.pool0.csv");
  EXPECT_TRUE(has(run(bench + "out/summary.csv -o out", 2), "this would replace"));
  EXPECT_TRUE(has(run(bench + "in.csv --project -o out", 2), "this would replace"));
  EXPECT_TRUE(
      has(run("cp in.csv summary.csv; " + bench + "summary.csv --plans x=out -o out", 2), "this would replace"));
  run("cmp in.csv out/summary.csv");

  const std::string line = R"({"problem": "p", "load": 1, "algorithm": "x", "status": "unknown", "host": "mine"})";
  folder_.write("results.jsonl", line);
  run(bench + "in.csv --from results.jsonl -o .");
  EXPECT_TRUE(folder_.read("results.jsonl").starts_with(line + "\n{"));
  EXPECT_EQ(read_runs(folder_.path("results.jsonl")).size(), 2U);
}

TEST_F(Tools, BenchScoresOtherToolsAndOutlivesBadFiles) {
  run(R"(mkdir good bad && printf 'id,offset\na,0\nb,4\nc,8\n' > good/in.csv && sed s/8/7/ good/in.csv > bad/in.csv)");
  const std::string table = run("snugfit bench in.csv --algorithms snugfit --plans x=good --plans y=bad -o out", 1);
  EXPECT_TRUE(has(table, "y: invalid on in.csv"));
  EXPECT_TRUE(has(folder_.read("out/summary.csv"), "x,,1,feasible,16"));
  EXPECT_TRUE(has(run("snugfit bench good/in.csv in.csv --algorithms trivial", 2), "1 of 1"));
  EXPECT_TRUE(has(run("snugfit bench in.csv --algorithms magic", 2), "'magic' is not an algorithm"));
}

TEST_F(Tools, BenchFindsDuplicatesAndKeepsNamesAsText) {
  run("mkdir corpus && cp in.csv 'corpus/=a|<b>.csv'");
  folder_.write("corpus/moved.csv", "id,lower,upper,size\nz,15,90,8\ny,10,90,4\nx,10,15,4\n");
  folder_.write("corpus/other.csv", "id,lower,upper,size\na,0,2,4\nb,0,3,4\nc,1,3,8\n");
  EXPECT_EQ(run("snugfit bench corpus --manifest | cut -d, -f1-7,10 | tail -3"),
            "\"'=a|<b>.csv\",3,1,12,16,8,2,\nmoved.csv,3,1,12,16,8,2,\"'=a|<b>.csv\"\nother.csv,3,1,16,16,8,3,\n");
  run("snugfit bench corpus --algorithms trivial -o out");
  EXPECT_TRUE(has(folder_.read("out/summary.md"), R"(| =a\|\<b\>.csv )"));
}

TEST_F(Tools, BenchProjectsOntoPlainProblems) {
  EXPECT_TRUE(has(run("snugfit bench pools.json --project --algorithms minimalloc -o out"), "2 of 2"));
  EXPECT_EQ(folder_.read("out/projected/pools.json.pool1.csv"), "id,lower,upper,size\nb,1,3,4\n");
}

TEST_F(Tools, GeneratedProblemsSolve) {
  EXPECT_TRUE(has(run("snugfit generate planted -n 40 --constraints pins,gaps -o p.csv"), "optimal peak is 16777216"));
  EXPECT_TRUE(has(run("snugfit solve p.csv --json"), R"("status":"optimal","peak":16777216)"));
  run("snugfit generate training -n 80 --constraints all | snugfit solve - --work-limit 10000");
  EXPECT_TRUE(has(run("snugfit generate inference --constraints aliases -o p.csv", 2), "CSV cannot say aliases"));
  EXPECT_TRUE(has(run("snugfit generate dataflow -n 50 --constraints all,streams"), "\"stream\": 1"));
  EXPECT_TRUE(has(run("snugfit generate dataflow -o p.csv", 2), "CSV cannot say operators"));
  EXPECT_TRUE(has(run("snugfit generate tiled --constraints shares", 2), "may-share, branches, spill-costs"));
  EXPECT_TRUE(has(run("snugfit generate planted -n 10000001", 2), "10000000"));
}

TEST_F(Tools, GenerateReadsItsSources) {
  run("snugfit generate tiled -n 200 -o tiled.csv");
  EXPECT_TRUE(has(run("snugfit generate chained --from in.csv in.csv --copies 5 | wc -l"), "22\n"));
  run("snugfit generate scratchpad --from tiled.csv --share 0.5 | snugfit solve - --capacity 1MiB");
  EXPECT_TRUE(has(run("snugfit generate chained --from pools.json"), "only lifetimes and sizes are used, not pins"));
  EXPECT_TRUE(has(run("snugfit generate scratchpad --from in.csv", 2), "ask for a larger share"));
  EXPECT_TRUE(has(run("snugfit generate scratchpad --from in.csv --share 5%", 2), "not a number from"));
  EXPECT_TRUE(has(run("snugfit generate scratchpad", 2), "scratchpad needs --from"));
  EXPECT_TRUE(has(run("snugfit generate chained --from in.csv -n 9", 2), "--buffers does not apply to chained"));
  EXPECT_TRUE(has(run("snugfit generate chained --from in.csv -o in.csv", 2), "in.csv"));
}

}  // namespace
}  // namespace snugfit
