// Each file in cases/ is a kind of fault that memory planners have shipped.
#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "api/solve.h"
#include "core/checker.h"
#include "io/csv/csv_format.h"
#include "io/csv/csv_reader.h"
#include "io/text/numbers.h"

namespace snugfit {
namespace {

constexpr const char* kFolder = SNUGFIT_SOURCE_DIR "/test/cases/";

std::map<std::string, Bytes> optimal_peaks() {
  std::map<std::string, Bytes> peaks;
  CsvReader reader(InputFile(std::string(kFolder) + "expected.csv"));
  for (; reader.split_row(','); reader.advance()) {
    if (reader.row() > 1) peaks.emplace(reader.cells()[0], parse_integer(reader.cells()[1]));
  }
  return peaks;
}

Problem read_case(const std::string& name) {
  Notes notes;
  return read_problem_csv(kFolder + name, notes);
}

TEST(Cases, EachHasAnExpectedPeak) {
  const auto peaks = optimal_peaks();
  for (const auto& entry : std::filesystem::directory_iterator(kFolder)) {
    const std::string name = entry.path().filename();
    EXPECT_TRUE(name == "expected.csv" || peaks.contains(name)) << name;
  }
}

TEST(Cases, EachIsProvedOptimalAtItsExpectedPeak) {
  for (const auto& [name, peak] : optimal_peaks()) {
    SCOPED_TRACE(name);
    const Problem problem = read_case(name);
    const Result result = solve(problem);
    EXPECT_EQ(result.status, Status::kOptimal);
    EXPECT_EQ(result.peak, peak);
    EXPECT_EQ(result.lower_bound, peak);
    EXPECT_EQ(check(problem, result.offsets, peak).fault, std::nullopt);
  }
}

TEST(Cases, EachFitsItsPeakAndIsProvedNotToFitOneByteLess) {
  for (const auto& [name, peak] : optimal_peaks()) {
    SCOPED_TRACE(name);
    const Problem problem = read_case(name);
    Options options;
    options.capacity = peak;
    EXPECT_TRUE(solve(problem, options).has_plan());
    options.capacity = peak - 1;
    EXPECT_EQ(solve(problem, options).status, Status::kInfeasible);
  }
}

}  // namespace
}  // namespace snugfit
