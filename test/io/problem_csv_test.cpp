#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "io/csv/csv_format.h"
#include "io/csv/csv_reader.h"
#include "io/file_error.h"
#include "test/support/scratch_folder.h"

namespace snugfit {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

class ProblemCsv : public testing::Test {
 protected:
  Problem read(const std::string& text, UpperBound upper = UpperBound::kUnstated) {
    return read_problem_csv(InputFile(folder_.write("in.csv", text)), notes_, upper);
  }

  std::string error_of(const std::string& text) {
    try {
      read(text);
      return "no error";
    } catch (const FileError& error) {
      return error.what();
    }
  }

  ScratchFolder folder_;
  Notes notes_;
};

TEST_F(ProblemCsv, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "id,lower,upper,size\na,0,2,1024\nb,-1,3,8\n",
           "id,lower,upper,size\na,0,2,1024\nb,-1,3,8",
           "\xEF\xBB\xBFid,lower,upper,size\r\na,0,2,1024\r\nb,-1,3,8\r\n",
           "id,lower,upper,size\ra,0,2,1024\rb,-1,3,8\r",
           "\n \nid,lower,upper,size\n\na,0,2,1024\n,,,\n\t\nb,-1,3,8\n\n",
           "\"id\",\"lower\",\"upper\",\"size\"\n\"a\",\"0\",\"2\",\" 1024\"\n \"b\" ,-1,3,\"8\"",
           " ID , Lower,UPPER ,Size\n a , 0 ,2,\t1024\nb,-1,3,8 \n",
           "sep=;\nid;lower;upper;size\na;0;2;1024,0\nb;-1;3;8\n",
           "note\tid\tlower\tupper\tsize\n\ta\t0\t2\t1024\nx,y\tb\t-1\t3\t8\n",
           "\"Model\" 7, exported today\n\nid,lower,upper,size\na,0,2,1024\nb,-1,3,8\n",
           ",id,lower,upper,size\n0,a,0.0,2.0,1024.0\n1,b,-1.0,3.0,8.0\n",
           "id,lower,upper,size,,\na,0,2,1024,,\nb,-1,3,8,\n",
           "# id,lower\u00A0,upper,Size (bytes)\na,0,2,1024\nb,-1,3,8\n",
           "id,lower,upper,size\na,0,2,1024\nb,-1,3,8\n\nTotal:,,,1032\n",
           "id,lower,upper,size\na,0,2,1024\nb,-1,3,8\n,,,1032\n",
           "size,end,Buffer ID,start\n1024,1,a,0\n8,2,b,-1\n",
           "buffer,begin,upper,size,alignment,gaps,offset,hint\na,0,2,1024,0,,-1,\nb,-1,3,8,,,,-1\n",
       }) {
    SCOPED_TRACE(text);
    const Problem problem = read(text);
    ASSERT_THAT(problem.size, ElementsAre(1024, 8));
    EXPECT_THAT(problem.lower, ElementsAre(0, -1));
    EXPECT_THAT(problem.upper, ElementsAre(2, 3));
    EXPECT_EQ(problem.name_of(0) + problem.name_of(1), "ab");
    EXPECT_TRUE(problem.alignment.empty() && problem.pin.empty() && problem.hint.empty() && problem.gaps.empty());
  }
}

TEST_F(ProblemCsv, ReadsConstraints) {
  const Problem problem = read(
      "id,lower,end,size,alignment,gaps,offset,hint\n"
      "a,0,8,8,,,,7\n"
      "b,-9,8,8,16,3-5@2:6  -4--2,32,\n"
      "c,0,0,1,0,,-1,-1\n");
  EXPECT_THAT(problem.alignment, ElementsAre(1, 16, 1));
  EXPECT_THAT(problem.pin, ElementsAre(kNoOffset, 32, kNoOffset));
  EXPECT_THAT(problem.hint, ElementsAre(7, kNoOffset, kNoOffset));
  EXPECT_THAT(problem.gaps, ElementsAre(testing::FieldsAre(1, -4, -1, 0, 0), testing::FieldsAre(1, 3, 6, 2, 6)));
  EXPECT_THAT(notes_, IsEmpty());
}

TEST_F(ProblemCsv, AHeaderAloneIsAnEmptyProblem) { EXPECT_EQ(read("id,lower,upper,size").buffers(), 0U); }

TEST_F(ProblemCsv, NotesWhatItIgnores) {
  read("My model\n,id,lower,upper,size,dtype\n0,a,0,1,2,f32\n1,b,0,1,3,f32\n2,Total,,,5,\n");
  EXPECT_THAT(notes_, ElementsAre(EndsWith("row 2: ignored 1 row above this header"),
                                  EndsWith("row 2: ignored columns number 1 (unnamed), 'dtype'"),
                                  HasSubstr("row 5: ignored this row of totals")));
}

TEST_F(ProblemCsv, ARowOfTotalsIsNeverPlannedNorABufferDropped) {
  const std::string rows = "id,lower,upper,size\na,0,1,2\nb,1,2,3\n";
  EXPECT_THAT(error_of(rows + "TOTAL,1,3,5"), HasSubstr("row 4: this looks like a row of totals"));
  EXPECT_THAT(error_of(rows + "Total,,,5\nc,0,1,1"), HasSubstr("row 4: this row of totals has more rows below it"));
  EXPECT_THAT(error_of(rows + "sum,,,4"), HasSubstr("row 4: lower is blank"));
  EXPECT_THAT(error_of(rows + "c,,,5"), HasSubstr("row 4: this row has no times, and looks like a row of totals"));
  const std::string more_rows = rows + "c,1,2,1\nd,0,4,1\ne,2,3,1\n";
  EXPECT_THAT(error_of(more_rows + "Gesamt,4,12,8"), HasSubstr("row 7: this looks like a row of totals"));
  EXPECT_EQ(read(more_rows + "f,0,4,8").buffers(), 6U);
  for (const char* last : {"sum,1,3,4", "total_loss,1,3,5"}) EXPECT_EQ(read(rows + last).buffers(), 3U);
  EXPECT_THAT(notes_, IsEmpty());
}

TEST_F(ProblemCsv, RefusesBadHeaders) {
  EXPECT_THAT(error_of(""), EndsWith("in.csv: the file is empty"));
  EXPECT_THAT(error_of("a,0,1,2\n"), EndsWith("row 1: expected a header with the columns id,lower,upper,size"));
  EXPECT_THAT(error_of("a,0,1,2\nid,lower,upper,size\n"), HasSubstr("row 1: expected a header"));
  EXPECT_THAT(error_of("Title\nid;lower;upper\na;0;1\n"), EndsWith("row 2: the header has no 'size' column"));
  EXPECT_THAT(error_of("id,lower,upper,end,size\n"), HasSubstr("columns 'upper' and 'end' give the same thing"));
  for (const std::string title : {"align", "Pool", "alias_of", "memory space", "pinned", "address"}) {
    EXPECT_THAT(error_of("id,lower,upper,size," + title), HasSubstr("column '" + title + "' looks like a constraint"));
  }
  EXPECT_THAT(error_of("\xFF\xFEi\0d\0"s), HasSubstr("row 1: the file has a NUL byte"));
}

TEST_F(ProblemCsv, EveryFieldOfTheJsonSchemaIsObeyedOrRefused) {
  const auto fields =
      nlohmann::json::parse(std::ifstream(SNUGFIT_SOURCE_DIR "/io/schemas/problem-1.schema.json")).flatten();
  const std::set<std::string> obeyed{"id", "size", "alignment", "gaps", "hint", "buffer", "lower", "upper"};
  const std::set<std::string> no_constraint{"snugfit",  "$schema",    "buffers",    "name", "count",   "options",
                                            "minimize", "time_limit", "work_limit", "seed", "disable", "reorder"};
  // These only make lifetimes, which each row states itself.
  const std::set<std::string> of_graphs{"operators", "outputs", "reads", "writes", "after"};
  std::set<std::string> titles{"Is Exclusive", "baseId", "separated_from", "namespace_pool"};
  for (const auto& field : fields.items()) {
    for (nlohmann::json::json_pointer place(field.key()); !place.empty(); place.pop_back()) {
      if (place.parent_pointer().to_string().ends_with("/properties")) titles.insert(place.back());
    }
  }
  ASSERT_THAT(titles, testing::IsSupersetOf({"exclusive", "base", "displacement", "separations"}));
  for (const std::string& title : titles) {
    if (obeyed.contains(title) || no_constraint.contains(title) || of_graphs.contains(title)) continue;
    EXPECT_THAT(error_of("id,lower,upper,size," + title), HasSubstr("column '" + title + "' looks like a constraint"));
  }
  EXPECT_EQ(error_of("id,lower,upper,size,name,op,dtype,shape,namespace,baseline,overflow"), "no error");
}

TEST_F(ProblemCsv, RefusesAConstraintAboveTheHeader) {
  for (const std::string title : {"# alignment: 64", "capacity,1024,,", "Pool size = 8 KiB"}) {
    EXPECT_THAT(error_of("My model\n" + title + "\nid,lower,upper,size\n"),
                HasSubstr("row 2: this looks like a constraint"));
  }
  EXPECT_EQ(error_of("Memory pool of bert_base\nExported: 2024-01-02\nid,lower,upper,size\n"), "no error");
}

TEST_F(ProblemCsv, AStrayCommaCannotHideBehindABlankLastCell) {
  const std::string header = "id,lower,upper,size,alignment\n";
  EXPECT_THAT(error_of(header + "a,0,2,150,528,\nb,1,3,512,64\n"),
              HasSubstr("row 2: the row has 6 cells, but the header has 5, and 150,528 could be one number"));
  EXPECT_THAT(error_of("id,lower,upper,size,note,\na,0,0,1,024,,\n"), HasSubstr("1,024 could be one number"));
  EXPECT_THAT(error_of(header + "b,1,3,8,\nconv,1,2,4,8,\n"), HasSubstr("row 3: the row has 6 cells, but row 2 has 5"));
  EXPECT_THAT(read(header + "a,0,2,1024,64,\nb,1,3,8,,\n").alignment, ElementsAre(64, 1));
  EXPECT_THAT(read("id,lower,upper,size,alignment,\na,0,2,512,128,\n").alignment, ElementsAre(128));
}

TEST_F(ProblemCsv, ABufferThatWouldNeverBeLiveNeedsTheBoundStated) {
  const std::string text = "id,lower,upper,size,gaps\na,0,4,8,2-3\nscratch,1,1,8,\n";
  EXPECT_THAT(error_of(text), HasSubstr("row 3: upper equals lower"));
  EXPECT_THAT(read(text, UpperBound::kExclusive).upper, ElementsAre(4, 1));
  const Problem inclusive = read(text, UpperBound::kInclusive);
  EXPECT_THAT(inclusive.upper, ElementsAre(5, 2));
  EXPECT_EQ(inclusive.gaps[0].upper, 4);
  EXPECT_THAT(read("id,lower,end,size\na,1,1,8\n", UpperBound::kInclusive).upper, ElementsAre(2));
  EXPECT_EQ(error_of("id,lower,upper,size\nempty,1,1,0\n"), "no error");
}

TEST_F(ProblemCsv, WritesABufferThatIsNeverLiveUnambiguously) {
  StringSink sink;
  write_problem_csv(read("id,lower,upper,size,gaps\na,0,4,8,2-3\nb,1,1,8,\n", UpperBound::kExclusive), sink);
  EXPECT_EQ(sink.text, "id,lower,end,size,gaps\na,0,3,8,2-2\nb,1,0,8,\n");
  EXPECT_THAT(read(sink.text).upper, ElementsAre(4, 1));
}

TEST_F(ProblemCsv, NamesTheRowAndTheCauseOfABadRow) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"b,0,1,1.5,", "size '1.5' is not a whole number"},
      {"b,0,1,1.07E+09,", "size '1.07E+09' is in scientific notation"},
      {"b,0,1,\"1,024\",", "size '1,024' could have a decimal mark or a thousands separator"},
      {"b,0,99999999999999999999,1,", "upper '99999999999999999999' does not fit in 64 bits"},
      {"b,0,1,,", "size is blank"},
      {",0,1,1,", "id is blank"},
      {"a,0,1,1,", "id 'a' repeats row 5"},
      {"id,lower,upper,size,gaps", "the header is repeated"},
      {"b,5,3,1,", "upper 3 is below lower 5"},
      {"b,0,1,-4,", "size -4 is negative"},
      {"b,0,1,4611686018427387904,", "sizes, alignments and the highest pin add up"},
      {"b,0,1,1", "the row has 4 cells, but the header has 5"},
      {"b,0,1,1,,7", "the row has 6 cells, but the header has 5"},
      {"b,0,9,1,3:6", "gap '3:6' is not like 3-6"},
      {"b,0,9,1,3-6@0", "gap '3-6@0' is not like 3-6"},
      {"b,0,9,1,3-12", "gap 3-12 is outside the lifetime"},
      {"\"b,0,1,1,", "a quote is never closed"},
      {"\"b\"c,0,1,1,", "text follows a closing quote"},
      {std::string(kMaxCells + 1, ','), "the row has more than 65536 cells"},
      {std::string(kMaxRowBytes + 1, 'b'), "the row is longer than 16 MiB"},
  };
  for (const auto& [row, cause] : rows) {
    EXPECT_THAT(error_of("id,lower,upper,size,gaps\r\n\"two\r\nlines\",0,1,1,\n\na,0,1,1,\n" + row + "\nz,0,1,1,\n"),
                HasSubstr("in.csv, row 6: " + cause));
  }
  EXPECT_THAT(error_of("id,lower,end,size\na,0,9223372036854775807,1"), HasSubstr("row 2: the time after"));
}

// Shifting the text a byte at a time puts the edge of a block at every place in a row.
TEST_F(ProblemCsv, RowsSurviveTheEdgesOfBlocks) {
  constexpr int kRows = 3000;
  std::string rows;
  for (int row = 0; row < kRows; ++row) rows += "\"x\"\"\n" + std::to_string(row) + "\" ,10,20,\"30\"\r\n";
  for (std::size_t shift = 0; shift < 28; ++shift) {
    const std::string text = std::string(shift, ' ') + "id,lower,upper,size\r\n" + rows;
    const Problem problem = read(text);
    ASSERT_EQ(problem.size, std::vector<Bytes>(kRows, 30));
    for (int row = 0; row < kRows; ++row) ASSERT_EQ(problem.name_of(row), "x\"\n" + std::to_string(row));
    EXPECT_THAT(error_of(text + "\"x\"\"\n7\",0,1,1"), EndsWith("row 6002: id 'x\"\n7' repeats row 16"));
  }
}

}  // namespace
}  // namespace snugfit
