// Reading and writing graphs, clocks, branches, optional sharing and spill costs.
#include <gmock/gmock.h>

#include "io/file_error.h"
#include "io/json/native_format.h"
#include "io/problem_file.h"

namespace snugfit {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

ProblemFile read(const std::string& text) {
  Notes notes;
  return read_problem(InputFile("in", text), notes);
}

std::string refusal_of(const std::string& text) {
  try {
    std::ignore = read(text);
  } catch (const FileError& error) {
    return error.what();
  }
  return "no refusal";
}

std::string graph_with(const std::string& operators) {
  return R"({"snugfit": 1, "buffers": [{"id": "x", "size": 8}, {"id": "y", "size": 8}], "operators": [)" + operators +
         "]}";
}

std::string buffers_with(const std::string& first, const std::string& second, const std::string& rest = "") {
  return R"({"snugfit": 1, "buffers": [{"id": "x", "size": 8, )" + first + R"(}, {"id": "y", "size": 8, )" + second +
         "}]" + rest + "}";
}

TEST(GraphFormats, EveryFieldIsReadAndWrittenBack) {
  const std::string text = R"({
  "snugfit": 1,
  "buffers": [
    {"id": "x", "size": 64, "spill_cost": 0},
    {"id": "a", "size": 64},
    {"id": "y", "size": 16, "spill_cost": 5}
  ],
  "operators": [
    {"id": "relu", "reads": ["x"], "writes": ["a"], "in_place": [["a", "x"]]},
    {"id": "pool", "reads": ["a"], "writes": ["y"], "in_place": [["y", "a", 0]], "after": ["relu"], "stream": 2}
  ],
  "outputs": ["y"],
  "may_share": [
    ["y", "x", 96]
  ],
  "branches": [
    [["x", "a"], ["y"]]
  ],
  "options": {"reorder": true}
}
)";
  const ProblemFile file = read(text);
  const Operator& pool = file.problem.graph.operators.at(1);
  EXPECT_THAT(file.problem.spill_cost, ElementsAre(0, -1, 5));
  EXPECT_THAT(pool.in_place, ElementsAre(testing::FieldsAre(2, 1, 0)));
  EXPECT_THAT(pool.after, ElementsAre(0));
  EXPECT_EQ(native_problem_text(file.problem, file.options), text);
}

TEST(GraphFormats, OperatorsWithoutDistinctNamesGoByTheirNumbers) {
  Problem problem;
  problem.size = {8};
  problem.graph.operators = {{.name = "add", .writes = {0}}, {.name = "add", .after = {0}}};
  EXPECT_THAT(native_problem_text(problem), HasSubstr(R"({"id": "1", "reads": [], "writes": [], "after": ["0"]})"));
  problem.graph.operators[0].name.clear();
  EXPECT_THAT(native_problem_text(problem), HasSubstr(R"({"id": "add", "reads": [], "writes": [], "after": ["0"]})"));
}

TEST(GraphFormats, ABadGraphIsRefusedWithItsIds) {
  const auto refusal = [](const std::string& operators) { return refusal_of(graph_with(operators)); };
  EXPECT_THAT(refusal(R"({"id": "f", "reads": ["x", "z"]})"),
              HasSubstr("operators[0].reads[1]: there is no buffer 'z', which operator 'f' names"));
  EXPECT_THAT(refusal(R"({"id": "f", "after": ["g"]})"), HasSubstr("operators[0].after[0]: there is no operator 'g'"));
  EXPECT_THAT(refusal(R"({"id": "f"}, {"id": "f"})"), HasSubstr("operators[1]: id 'f' repeats operators[0]"));
  EXPECT_THAT(refusal(R"({"id": "f", "writes": ["x"]}, {"id": "g", "writes": ["x"]})"),
              AllOf(HasSubstr("'x' has two writers"), HasSubstr("'f' and 'g'")));
  EXPECT_THAT(refusal(R"({"id": "f", "reads": ["y"], "writes": ["x"]}, {"id": "g", "reads": ["x"], "writes": ["y"]})"),
              AllOf(HasSubstr("cycle"), HasSubstr("'f'"), HasSubstr("'g'")));
  EXPECT_THAT(refusal(R"({"id": "f", "reads": ["x"], "writes": ["y"], "in_place": [["y", "x", -1]]})"),
              HasSubstr("operators[0].in_place[0]: the distance -1 between 'y' and 'x' is negative"));
}

TEST(GraphFormats, BadLifetimesAndRelationsAreRefusedWithTheirIds) {
  const std::string live = R"("live": [0, 1])";
  const std::string clocks = R"("clocks": {"lower": [0, 0], "upper": [1, 0]})";
  EXPECT_THAT(refusal_of(buffers_with(live, live, R"(, "operators": [{"id": "f"}])")),
              HasSubstr("buffers[0].live: buffer 'x' cannot have 'live'"));
  EXPECT_THAT(refusal_of(buffers_with(live, clocks)), HasSubstr("buffer 'y' cannot have 'clocks'"));
  EXPECT_THAT(refusal_of(buffers_with(clocks, live)), HasSubstr("buffer 'y' cannot have 'live'"));
  EXPECT_THAT(refusal_of(buffers_with(clocks, R"("clocks": {"lower": [0, 0], "upper": [1, 0, 0]})")),
              HasSubstr("buffers[1].clocks.upper: clocks of different lengths: this one, of buffer 'y', has 3"));
  EXPECT_THAT(refusal_of(buffers_with(live, live + R"(, "spill_cost": -1)")),
              HasSubstr("buffers[1].spill_cost: the cost -1 of buffer 'y' is negative"));
  EXPECT_THAT(refusal_of(buffers_with(live, live, R"(, "may_share": [["x", "y", -1]])")),
              HasSubstr("may_share[0]: the distance -1 between 'x' and 'y' is negative"));
  EXPECT_THAT(refusal_of(buffers_with(live, live, R"(, "branches": [[["x"], ["y", "x"]]])")),
              HasSubstr("branches[0] has 'x' in two arms"));
  EXPECT_THAT(refusal_of(buffers_with(live, live, R"(, "outputs": ["y"])")), HasSubstr("outputs, but no operators"));
}

TEST(GraphFormats, CsvHoldsClocksOfOneLength) {
  const std::string start = "id,lower,upper,size\na,0:0,2:10,8\n";
  const Problem problem = read(start + "b, 2:1 ,\"3:1\",8\n").problem;
  EXPECT_THAT(problem.clocks.lower, ElementsAre(0, 0, 2, 1));
  EXPECT_THAT(problem.clocks.upper, ElementsAre(2, 10, 3, 1));
  for (const std::string row : {"b,0:0,1:1:1,8", "b,0,1,8"}) {
    EXPECT_THAT(refusal_of(start + row), AllOf(HasSubstr("row 3: clocks of different lengths"), HasSubstr("'b'")));
  }
  for (const std::string clock : {"02:00", "2:", ":2", "2::2", "2:x", "2:1.5"}) {
    const std::string row = "b,0:0," + clock + ",8";
    EXPECT_THAT(refusal_of(start + row), HasSubstr("row 3: upper '" + clock + "'"));
  }
  EXPECT_THAT(refusal_of(start + "b,0:3,1:2,8"), HasSubstr("row 3: upper 2 on stream 1 is below lower 3"));
  EXPECT_THAT(refusal_of(start + "b,0:0,1:0,8\nTotal,0:0,2:10,16"), HasSubstr("row of totals"));
  EXPECT_THAT(refusal_of("id,lower,upper,size\na,0,1,8\nb,0:0,1:1,8"),
              HasSubstr("if one time is a clock, all must be"));
  EXPECT_THAT(refusal_of("id,lower,end,size\na,0:0,1:1,8"), HasSubstr("clocks cannot be inclusive"));
}

}  // namespace
}  // namespace snugfit
