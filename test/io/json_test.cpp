// The JSON formats, through the readers and through the command.
#include <gtest/gtest.h>

#include <algorithm>

#include "api/solve.h"
#include "io/conversion.h"
#include "io/file_error.h"
#include "io/json/json_file_sink.h"
#include "io/json/native_format.h"
#include "test/support/has_text.h"
#include "test/support/model_oracle.h"
#include "test/support/shell.h"

namespace snugfit::test {
namespace {

Problem native(const std::string& fields) {
  return parse_problem_json("{\"snugfit\": 1, " + fields + "}", "in").problem;
}

std::string refusal_of(const std::string& text) {
  try {
    std::ignore = parse_problem_json(text, "in");
  } catch (const FileError& error) {
    return error.what();
  }
  return "no refusal";
}

std::vector<Cost> values_of(const Result& result) {
  std::vector<Cost> values;
  values.reserve(result.objective.size());
  for (const TermResult& standing : result.objective) values.push_back(standing.value);
  return values;
}

TEST(Json, AliasesHoldTheirOwnBytesForTheirOwnLifetimes) {
  EXPECT_EQ(
      solve(native(R"("aliases": [{"buffer": "v", "base": "x"}], "buffers": [{"id": "x", "live": [0, 5], "size": 8},
      {"id": "v", "live": [1, 2], "size": 8}, {"id": "t", "live": [3, 4], "size": 8}])"))
          .peak,
      16);
  EXPECT_EQ(solve(native(R"("aliases": [{"buffer": "v", "base": "base", "displacement": 8}],
      "buffers": [{"id": "base", "live": [0, 2], "size": 16}, {"id": "v", "live": [1, 5], "size": 8},
      {"id": "t", "live": [3, 5], "size": 12}])"))
                .peak,
            20);
}

TEST(Json, AlignmentIsOfTheAddress) {
  const Problem problem = native(
      R"("pools": [{"name": "m", "base": 4}], "buffers": [{"id": 1, "live": [0, 1], "size": 4, "alignment": 16}])");
  EXPECT_EQ(solve(problem).offsets, std::vector<Bytes>{12});
}

TEST(Json, ContradictionsNameTheirBuffers) {
  const std::string buffers = R"("buffers": [{"id": "other", "live": [0, 1], "size": 1},
      {"id": "a", "live": [0, 1], "size": 16, "alignment": 8}, {"id": "b", "live": [2, 3], "size": 4, "alignment": 8}], )";
  for (const char* rest : {R"("aliases": [{"buffer": "b", "base": "a", "displacement": 4}])",
                           R"("aliases": [{"buffer": "b", "base": "a"}], "separations": [["a", "b"]])"}) {
    const Result result = solve(native(buffers + rest));
    EXPECT_EQ(result.status, Status::kInfeasible);
    EXPECT_EQ(result.contradiction.buffers, (std::vector<std::size_t>{1, 2}));
    EXPECT_TRUE(has(result.contradiction.text, "'a' and 'b'"));
  }
}

TEST(Json, ReadsWhatPeopleType) {
  const ProblemFile file = parse_problem_json(
      "\xEF\xBB\xBF"
      R"(// a comment
      {"snugfit": 1, "options": {"time_limit": "2s"},
       "buffers": [{"id": 7, "live": [[5, 6], [0, 2], [1, 3]], "size": "1KiB", "alignment": 8.0, "pin": null}]})",
      "in");
  EXPECT_TRUE(has(native_problem_text(file.problem, file.options),
                  R"({"id": "7", "live": [[0, 3], [5, 6]], "size": 1024, "alignment": 8})"));
  EXPECT_EQ(file.options.time_limit, std::chrono::seconds(2));
}

TEST(Json, CapacitiesRoundDown) {
  const ProblemFile file = parse_problem_json(
      R"({"snugfit": 1, "pools": [{"name": "p", "capacity": "0.3KiB"}], "buffers": [], "options": {"capacity": "0.1KiB"}})",
      "in");
  EXPECT_EQ(file.problem.pools[0].capacity, 307);
  EXPECT_EQ(file.options.capacity, 102);
}

TEST(Json, RefusalsNameThePlaceAndTheCause) {
  const std::string start = R"({"snugfit": 1, "buffers": [{"id": "a", "live": [0, 1], "size": 1)";
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {R"({"buffers": []})", "the version is missing"},
           {R"({"snugfit": 2, "buffers": []})", "version 2 is not supported"},
           {start + R"(, "align": 4}]})", "in, buffers[0]: unknown field 'align'"},
           {start + R"(, "size": 2}]})", "the field 'size' appears twice"},
           {start + R"(.5}]})", "buffers[0].size: expected an integer"},
           {start + R"(}, {"id": "b", "live": [0, 1], "size": "0.3KiB"}]})", "size: '0.3KiB' is not a whole number"},
           {start + R"(, "alignment": "0.1KiB"}]})", "alignment: '0.1KiB' is not a whole number"},
           {start + R"(, "pin": "0.1KiB"}]})", "pin: '0.1KiB' is not a whole number"},
           {start + R"(}], "pools": [{"name": "p", "reserved": [[0, "0.1KiB"]]}]})", "'0.1KiB' is not a whole number"},
           {start + R"(, "pool": "sram"}]})", "there is no pool 'sram'"},
           {start + R"(, "gaps": [{"during": [0, 9]}]}]})", "buffers[0]: gap 0-9 is outside the lifetime"},
           {start + R"(}, {"id": "a", "live": [0, 1], "size": 1}]})", "repeats buffers[0]"},
           {start + R"(}], "separations": [["a", "z"]]})", "separations[0][1]: there is no buffer 'z'"},
           {start + R"(}], "objective": ["speed"]})", "'speed' is not one of"},
           {start + "},]}", "line 1, column"},
           {start + ",\n}]}", "no comma after the last item"},
           {"\xEF\xBB\xBF\r\n", "the file is empty"},
           {start + R"(}], "pools": [{"name": {}}]})", "pools[0].name: expected a name, but found an object"},
           {start + R"(, "gaps": [{"size": 1}], "id": 2}]})", "buffers[0].id: the field 'id' appears twice"},
           {R"({"snugfit": "1"})", "but found the string '1'"},
           {std::string(100'000, '['), "nested more than 32 deep"}}) {
    EXPECT_TRUE(has(refusal_of(text), cause));
  }
}

TEST(Json, ConversionsKeepTheOptimum) {
  const ScratchFolder folder;
  Random random(1);
  for (int converted = 0, round = 0; converted < 60; ++round) {
    ProblemFile file{.problem = random_buffers(random)};
    constrain(file.problem, {round % 2 == 0, true, true, round % 3 == 0, true}, random);
    const Result result = solve(file.problem);
    const std::string text = native_problem_text(file.problem);
    const Problem again = parse_problem_json(text, "in").problem;
    ASSERT_EQ(native_problem_text(again), text);
    ASSERT_EQ(solve(again).offsets, result.offsets) << text;

    const auto holds_nothing = [&](Bytes size) { return size == 0; };
    if (!losses_of(file, Format::kDsa).empty() || !result.has_plan() || !file.problem.gaps.empty() ||
        std::ranges::count(file.problem.objective, Term::kSpill) > 0 ||
        std::ranges::any_of(file.problem.size, holds_nothing) ||
        std::ranges::mismatch(file.problem.lower, file.problem.upper, std::less()).in1 != file.problem.lower.end() ||
        objective_of(file.problem, std::nullopt, false).first_fit) {
      continue;
    }
    OutputFile output(folder.path("out.json"));
    write_problem(file, Format::kDsa, "name", output);
    output.commit();
    ASSERT_EQ(values_of(solve(parse_problem_json(folder.read("out.json"), "out").problem)), values_of(result)) << text;
    ++converted;
  }
}

class JsonCommand : public testing::Test {
 protected:
  JsonCommand() { run("cp '" SNUGFIT_SOURCE_DIR "'/examples/*.json .", 0); }

  // Returns all that the script printed.
  std::string run(const std::string& script, int status) {
    const ShellResult result = Shell(folder_, script).wait();
    EXPECT_EQ(result.status, status) << script << ": " << result.err;
    return result.out + result.err;
  }

  ScratchFolder folder_;
};

TEST_F(JsonCommand, SolvesAndChecksANativeProblem) {
  EXPECT_TRUE(
      has(run("snugfit solve - --json --output plan.json < accelerator.json", 0), R"("objective":{"spill":40960,)"));
  EXPECT_TRUE(has(folder_.read("plan.json"), R"({"id": "input", "pool": "sram", "offset": 1024})"));
  run("snugfit check accelerator.json plan.json && snugfit solve accelerator.json --hints plan.json", 0);
  EXPECT_TRUE(
      has(run("sed '/\"input\"/s/sram/dram/' plan.json | snugfit check accelerator.json -", 1), "does not allow"));
  EXPECT_TRUE(has(run("grep -v weights plan.json | snugfit check accelerator.json -", 1), "'weights' is missing"));
}

// The fingerprints were computed apart from the product, with Python's json module.
TEST_F(JsonCommand, SolutionsCarryTheProblemsFingerprint) {
  // A colocated buffer holds as much as the largest: with its own 8 bytes, 'view' would leave a peak of 96.
  EXPECT_TRUE(has(run("snugfit solve program.dsa.json --json -o plan.json", 0), R"("total_peak":120,"max_peak":72)"));
  EXPECT_TRUE(has(folder_.read("plan.json"), "2ddf555b7fe8f19b"));
  EXPECT_TRUE(has(folder_.read("plan.json"), R"({"buffer": 5, "pool": 3, "offset": 32})"));
  run("snugfit check program.dsa.json plan.json", 0);
  EXPECT_TRUE(has(run("sed s/note/remark/ program.dsa.json | snugfit check - plan.json", 1), "problem_fingerprint"));
}

TEST_F(JsonCommand, BindsAProgramToAnArchitecture) {
  run("snugfit solve program.dsa.json --architecture chip.json -o plan.json", 0);
  EXPECT_TRUE(has(folder_.read("plan.json"), "a2c4b8361f0ede4f"));
  run("snugfit check program.dsa.json plan.json --architecture chip.json", 0);
  run("snugfit check program.dsa.json plan.json", 1);
  run("snugfit convert program.dsa.json --architecture chip.json -o bound.dsa.json", 0);
  run("snugfit check bound.dsa.json plan.json", 0);
  EXPECT_TRUE(has(run("snugfit solve bound.dsa.json --architecture chip.json", 2), "already bound"));
  EXPECT_TRUE(
      has(run("sed s/-v1/-v3/ chip.json | snugfit solve program.dsa.json --architecture -", 2), "does not support"));
  EXPECT_TRUE(has(run("sed s/Mat/L1/ chip.json | snugfit solve program.dsa.json --architecture -", 2), "pool 'Mat'"));
  EXPECT_TRUE(has(run("snugfit convert program.dsa.json --to json -o - | snugfit solve - --architecture chip.json", 0),
                  "of 256 bytes"));
}

TEST_F(JsonCommand, RefusesWhatDsaSolversFormatForbids) {
  for (const auto& [edit, cause] :
       {std::pair{"s/max_peak/bank_cost/", "bank_cost is not supported"},
        {"s/pypto_structured/standard_dsa/", "the profile standard_dsa allows no"},
        {"s/: 40,/: 40.0,/", "problem.buffers[0].size"},
        {R"(s/"id": 11/"id": 10/)", "the id is repeated"},
        {R"(s/"second": 5/"second": 6/)", "there is no buffer 6"},
        {R"(s/"reserved_ranges": \[\]/"reserved_ranges": [{"begin": 47, "end": 49}]/)", "in a reserved range"},
        {R"(s/"pool": 3/"pool": 7/)", "a pool that it does not allow"},
        {"s/temporal_exclusions/exclusions/", "unknown field 'exclusions'"}}) {
    EXPECT_TRUE(has(run(std::string("sed '") + edit + "' program.dsa.json | snugfit solve -", 2), cause));
  }
}

TEST_F(JsonCommand, ConvertDropsNoConstraintUnasked) {
  EXPECT_TRUE(has(run("snugfit convert accelerator.json -o out.dsa.json", 2),
                  "--drop bases,displacements,pool-alignments,spill"));
  EXPECT_TRUE(
      has(run("snugfit convert program.dsa.json -o out.csv", 2), "pools,reserved,aliases,separations,exclusive"));
  EXPECT_TRUE(has(run("snugfit convert program.dsa.json -c 1k --to dsa -o /dev/null", 0), "for it: metadata"));
  run("test ! -e out.dsa.json && test ! -e out.csv", 0);
  EXPECT_TRUE(
      has(run("snugfit convert accelerator.json -o out.dsa.json --drop bases,displacements,pool-alignments,spill", 0),
          "displacements"));
  folder_.write("in.csv", "id,lower,upper,size,alignment,hint,gaps,offset\na,0,9,8,4,-1,3-6@2:6,4\nb,1,2,3,1,5,,-1\n");
  run("snugfit convert in.csv -o in.json && snugfit convert in.json -o back.csv && cmp in.csv back.csv", 0);
}

TEST_F(JsonCommand, RefusesTextPastItsLimitUnread) {
  EXPECT_TRUE(has(run("truncate -s 1025M big.json; snugfit solve big.json", 2), "larger than the limit of 1024 MiB"));
}

TEST(JsonFiles, AreNotWrittenPastTheLimitOnReading) {
  struct Nowhere final : Sink {
    void write(std::string_view /*bytes*/) override {}
  } nowhere;
  JsonFileSink file(nowhere);
  const std::string piece(kMaxJsonBytes / 1024, ' ');
  for (int count = 0; count < 1024; ++count) file.write(piece);
  EXPECT_THROW(file.write(" "), std::invalid_argument);
}

TEST_F(JsonCommand, ExplainsWhyNothingFits) {
  folder_.write("in.csv", "id,lower,upper,size\na,0,4,10\nb,2,6,6\nc,3,5,3\nd,5,9,9\n");
  const std::string text = run("snugfit solve in.csv --capacity 17 --output plan.csv --over-capacity over.csv", 1);
  for (const char* part : {"by 2 bytes", "time 3", "'a' (10), 'b' (6), 'c' (3)", "spill    'c' (3)"})
    EXPECT_TRUE(has(text, part));
  EXPECT_TRUE(has(folder_.read("over.csv"), "offset,overflow\n"));
  run("test ! -e plan.csv && snugfit check in.csv over.csv", 0);
  const std::string json = run("snugfit solve in.csv --capacity 17 --json", 1);
  EXPECT_TRUE(
      has(json, R"("short_by":2,"needed":19,"enough":19,"time":3,"load":19,"reserved":0,"live":["a","b","c"])"));
  EXPECT_TRUE(has(run("snugfit solve in.csv --capacity 17 --json --no-explain", 1), R"("explanation":null)"));
}

}  // namespace
}  // namespace snugfit::test
