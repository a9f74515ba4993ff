// Graphs, clocks, branches, optional sharing and spill costs, as a shell sees them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "test/support/shell.h"

namespace snugfit {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// As listed, both large buffers are live at once. Finishing one path first takes 102 bytes.
constexpr std::string_view kDiamond = R"({"snugfit": 1,
  "buffers": [{"id": "x", "size": 1}, {"id": "a", "size": 100}, {"id": "b", "size": 100}, {"id": "a2", "size": 1},
              {"id": "b2", "size": 1}, {"id": "y", "size": 1}],
  "operators": [{"id": "grow_a", "reads": ["x"], "writes": ["a"]}, {"id": "grow_b", "reads": ["x"], "writes": ["b"]},
                {"id": "cut_a", "reads": ["a"], "writes": ["a2"]}, {"id": "cut_b", "reads": ["b"], "writes": ["b2"]},
                {"id": "join", "reads": ["a2", "b2"], "writes": ["y"], "after": ["cut_a"]}],
  "outputs": ["y"]})";

constexpr std::string_view kDiamondPlacements = R"("snugfit_plan": 1, "placements": [{"id": "x", "offset": 100},
  {"id": "a", "offset": 0}, {"id": "b", "offset": 0}, {"id": "a2", "offset": 101}, {"id": "b2", "offset": 100},
  {"id": "y", "offset": 0}])";

constexpr std::string_view kTogether = R"({"snugfit": 1, "buffers": [{"id": "a", "live": [0, 2], "size": 8},
  {"id": "b", "live": [1, 3], "size": 8}, {"id": "c", "live": [5, 6], "size": 4}], )";

class GraphCommands : public testing::Test {
 protected:
  GraphCommands() {
    folder_.write("graph.json", kDiamond);
    folder_.write("clocks.csv", "id,lower,upper,size\na,0:0,2:0,8\nb,0:0,0:2,8\nc,2:2,3:2,16\n");
  }

  // Returns all that it printed.
  std::string run(const std::string& script, int status = 0) {
    const ShellResult result = Shell(folder_, script).wait();
    EXPECT_EQ(result.status, status) << script << ": " << result.err;
    return result.out + result.err;
  }
  json summary(const std::string& script, int status = 0) { return json::parse(run(script + " --json", status)); }
  void write_together(const std::string& fields) { folder_.write("in.json", std::string(kTogether) + fields + "}"); }
  void write_plan(const std::string& order) {
    folder_.write("plan.json", "{" + std::string(kDiamondPlacements) + ", \"order\": " + order + "}");
  }

  ScratchFolder folder_;
};

TEST_F(GraphCommands, AGraphRunsAsListedUnlessItIsReordered) {
  const json listed = summary("snugfit solve graph.json");
  EXPECT_EQ(listed["peak"], 201);
  EXPECT_EQ(listed["moved"], 0);
  EXPECT_EQ(listed["order"], json({"grow_a", "grow_b", "cut_a", "cut_b", "join"}));

  const json chosen = summary("snugfit solve graph.json --reorder -o plan.json");
  EXPECT_EQ(chosen["peak"], 102);
  EXPECT_EQ(chosen["given_load"], 201);
  EXPECT_GT(chosen["moved"], 0);
  EXPECT_EQ(json::parse(folder_.read("plan.json"))["order"], chosen["order"]);
  EXPECT_EQ(summary("snugfit check graph.json plan.json")["peak"], 102);
  EXPECT_THAT(run("snugfit solve graph.json --reorder"),
              AllOf(HasSubstr("in any order"), HasSubstr("operators moved")));
}

TEST_F(GraphCommands, OnlyAGraphCanBeReordered) {
  for (const std::string command : {"solve", "simulate", "batch", "report --json"}) {
    EXPECT_THAT(run("snugfit " + command + " clocks.csv --reorder", 2), HasSubstr("operators"));
  }
}

TEST_F(GraphCommands, CheckVerifiesTheOrder) {
  write_plan(R"(["grow_a", "cut_a", "grow_b", "cut_b", "join"])");
  run("snugfit check graph.json plan.json");
  for (const auto& [order, fault] : {
           std::pair{R"(["grow_a", "grow_b", "cut_a", "cut_b", "join"])", "'a' and 'b'"},
           {R"(["cut_a", "grow_a", "grow_b", "cut_b", "join"])", "'grow_a'"},
           {R"(["grow_a", "cut_a", "grow_b", "cut_b"])", "operator 'join' is missing from the order"},
           {R"(["grow_a", "cut_a", "grow_b", "cut_b", "join", "join"])", "'join' is in the order twice"},
           {R"(["grow_a", "cut_a", "grow_b", "cut_b", "join", "more"])", "'more' is in the order, but not in the"},
           {"[]", "'grow_a' is missing"},
       }) {
    write_plan(order);
    EXPECT_THAT(run("snugfit check graph.json plan.json", 1), HasSubstr(fault));
  }
}

TEST_F(GraphCommands, HintsGiveTheOrderToStartFrom) {
  const std::string order = R"(["grow_b", "cut_b", "grow_a", "cut_a", "join"])";
  write_plan(order);
  EXPECT_EQ(summary("snugfit solve graph.json --hints plan.json --reorder --capacity 110")["order"],
            json::parse(order));
  EXPECT_THAT(run("snugfit solve graph.json --hints plan.json"), AllOf(HasSubstr("another order"), HasSubstr("201")));
  write_plan(R"(["join", "grow_b", "cut_b", "grow_a", "cut_a"])");
  EXPECT_THAT(run("snugfit solve graph.json --hints plan.json --reorder"), HasSubstr("ignored the order"));
}

TEST_F(GraphCommands, TheExplanationNamesTheOperatorAndTheReorderedPeak) {
  const json why = summary("snugfit solve graph.json --capacity 102", 1)["explanation"];
  EXPECT_EQ(why["shortfalls"][0]["running"], "grow_b");
  EXPECT_EQ(why["reordered_peak"], 102);
  EXPECT_THAT(run("snugfit solve graph.json --capacity 50 --reorder", 1), Not(HasSubstr("\norder ")));
}

TEST_F(GraphCommands, ABatchSolvesAgainForAnotherOrderAndSimulateFollowsIt) {
  EXPECT_EQ(json::parse(run("snugfit batch graph.json -o plans"))["peak"], 201);
  EXPECT_EQ(json::parse(run("snugfit batch graph.json -o plans --reorder"))["peak"], 102);
  EXPECT_EQ(summary("snugfit check graph.json plans/graph.json")["peak"], 102);
  EXPECT_EQ(summary("snugfit simulate graph.json")["pools"][0]["load"], 201);
  EXPECT_EQ(summary("snugfit simulate graph.json --reorder")["pools"][0]["load"], 102);
  EXPECT_THAT(run("snugfit simulate clocks.csv"), HasSubstr("only the static plan honours: clocks"));
}

TEST_F(GraphCommands, AConvertedGraphRunsAsListed) {
  for (const std::string name : {"out.csv", "out.dsa.json"}) {
    EXPECT_THAT(run("snugfit convert graph.json -o " + name), HasSubstr("no place for it: operators"));
    EXPECT_EQ(summary("snugfit solve " + name)["peak"], 201);
  }
  run("snugfit solve out.csv -o plan.csv && snugfit check graph.json plan.csv");
}

TEST_F(GraphCommands, ConvertNamesWhatWouldBeLost) {
  write_together(R"("may_share": [["b", "a"]], "branches": [[["a"], ["b", "c"]]])");
  EXPECT_THAT(run("snugfit convert in.json -o out.csv", 2), HasSubstr("--drop may_share,branches\n"));
  EXPECT_THAT(run("snugfit convert in.json -o out.dsa.json", 2), HasSubstr("--drop may_share\n"));
  EXPECT_THAT(run("snugfit convert clocks.csv -o out.dsa.json", 2), HasSubstr("--drop streams\n"));
  run("snugfit convert in.json -o out.dsa.json --drop may_share");
  EXPECT_EQ(json::parse(folder_.read("out.dsa.json"))["problem"]["constraints"]["temporal_exclusions"],
            json::parse(R"([{"first": 0, "second": 1}])"));
}

TEST_F(GraphCommands, SharingAndBranchesLowerThePeak) {
  for (const auto& [fields, peak] : {std::pair{R"("may_share": [["b", "a"]])", 8},
                                     {R"("may_share": [["b", "a", 3]])", 11},
                                     {R"("branches": [[["a"], ["b"]]])", 8}}) {
    write_together(fields);
    EXPECT_EQ(summary("snugfit solve in.json -o plan.json")["peak"], peak);
    EXPECT_THAT(run("snugfit check in.json plan.json"), Not(HasSubstr("waste")));
  }
}

TEST_F(GraphCommands, ClocksComeBackAsTheyWereWritten) {
  EXPECT_EQ(summary("snugfit solve clocks.csv -o plan.csv")["peak"], 16);
  EXPECT_THAT(folder_.read("plan.csv"),
              AllOf(HasSubstr("id,lower,upper,size,offset\n"), HasSubstr("c,2:2,3:2,16,0\n")));
  run("snugfit convert clocks.csv -o clocks.json && snugfit check clocks.json plan.csv");
  EXPECT_EQ(run("snugfit convert clocks.json --to csv -o -"), folder_.read("clocks.csv"));
  EXPECT_THAT(run("sed s/3:2/3:3/ plan.csv | snugfit check clocks.csv -", 1),
              HasSubstr("has upper 3:3, but the problem says 3:2"));
  EXPECT_THAT(run("minimalloc --capacity=16 --input=clocks.csv", 1), HasSubstr("the times are clocks"));
}

}  // namespace
}  // namespace snugfit
