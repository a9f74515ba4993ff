#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "io/buffer_matcher.h"
#include "io/csv/csv_cell.h"
#include "io/csv/csv_format.h"
#include "io/csv/csv_table.h"
#include "io/file_error.h"
#include "io/hint_collector.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

struct PlanRow {
  std::size_t number = 0;
  Bytes offset = kNoOffset;
  std::optional<Time> lower{};
  std::optional<Time> upper{};
  std::optional<Bytes> size{};
  std::vector<Time> lower_clock{};  // these two in place of the times, if the problem has clocks
  std::vector<Time> upper_clock{};
};

PlanRow offset_row(const CsvTable& table) { return {table.row(), table.integer_or(Column::kOffset, kNoOffset)}; }

PlanRow whole_row(const CsvTable& table) {
  PlanRow row = offset_row(table);
  if (table.has(Column::kLower)) row.lower = table.integer(Column::kLower);
  if (table.has(Column::kUpper)) row.upper = table.upper();
  if (table.has(Column::kSize)) row.size = table.integer(Column::kSize);
  return row;
}

PlanRow clocked_row(const CsvTable& table) {
  PlanRow row = offset_row(table);
  if (table.has(Column::kLower)) table.append_clock(Column::kLower, row.lower_clock);
  if (table.has(Column::kUpper)) table.append_clock(Column::kUpper, row.upper_clock);
  if (table.has(Column::kSize)) row.size = table.integer(Column::kSize);
  return row;
}

// Calls `visit` with each row's id, buffer and contents. Rows with marked formulas come last, since a bare formula
// anywhere shows that the apostrophes are part of the ids.
void visit_plan_rows(CsvTable& table, const Problem& problem, PlanRow (*read)(const CsvTable&), const auto& visit) {
  BufferMatcher matcher(problem);
  std::vector<std::pair<std::string, PlanRow>> marked;
  bool has_bare_formula = false;
  while (table.next_row()) {
    const std::string_view id = table.id();
    has_bare_formula |= is_formula(id);
    if (is_marked_formula(id)) {
      marked.emplace_back(id, read(table));
    } else {
      visit(id, matcher.find(id), read(table));
    }
  }
  for (const auto& [id, row] : marked) {
    const auto buffer = has_bare_formula ? std::nullopt : matcher.find(unmarked(id));
    visit(id, buffer ? buffer : matcher.find(id), row);
  }
}

constexpr std::string_view kDiffers = "has {} {}, but the problem says {}";

std::optional<std::string> match_clock(const char* column, std::span<const Time> stated, std::span<const Time> clock) {
  if (stated.empty() || std::ranges::equal(stated, clock)) return std::nullopt;
  return fmt::format(kDiffers, column, fmt::join(stated, ":"), fmt::join(clock, ":"));
}

// Takes the row's offset, or says why the row does not belong to the problem.
std::optional<std::string> match_row(const PlanRow& row, std::size_t buffer, const Problem& problem,
                                     UpperBound problem_upper, std::vector<Bytes>& offsets) {
  if (row.offset == kNoOffset) return "has no offset";
  if (std::exchange(offsets[buffer], row.offset) != kNoOffset) return "is placed twice";

  const Bytes size = problem.size[buffer];
  if (row.size && row.size != size) return fmt::format(kDiffers, "size", *row.size, size);
  if (problem.has_clocks()) {
    const auto mismatch = match_clock("lower", row.lower_clock, problem.clocks.lower_of(buffer));
    return mismatch ? mismatch : match_clock("upper", row.upper_clock, problem.clocks.upper_of(buffer));
  }
  const Time lower = problem.lower[buffer];
  const Time upper = problem.upper[buffer];
  const bool repeats_inclusive_upper = problem_upper == UpperBound::kInclusive && row.upper == upper - 1;
  if (row.lower && row.lower != lower) return fmt::format(kDiffers, "lower", *row.lower, lower);
  if (row.upper && row.upper != upper && !repeats_inclusive_upper)
    return fmt::format(kDiffers, "upper", *row.upper, upper);
  return std::nullopt;
}

}  // namespace

MatchedPlan read_plan_csv(InputFile file, const Problem& problem, Notes& notes, UpperBound problem_upper) {
  CsvTable table(std::move(file), {Column::kId, Column::kOffset}, notes);
  MatchedPlan plan;
  plan.offsets.assign(problem.buffers(), kNoOffset);
  // Reading goes on after a mismatch, so that a malformed file is always reported as one.
  const auto take = [&](std::string_view id, std::optional<std::size_t> buffer, const PlanRow& row) {
    const auto mismatch =
        buffer ? match_row(row, *buffer, problem, problem_upper, plan.offsets) : "is not in the problem";
    if (mismatch && !plan.mismatch) {
      plan.mismatch = at_row(table.name(), row.number, fmt::format("buffer {} {}", excerpt(id), *mismatch));
    }
  };
  visit_plan_rows(table, problem, problem.has_clocks() ? clocked_row : whole_row, take);
  if (const auto missing = std::ranges::find(plan.offsets, kNoOffset);
      missing != plan.offsets.end() && !plan.mismatch) {
    const std::string name = problem.name_of(missing - plan.offsets.begin());
    plan.mismatch = fmt::format("{}: buffer {} is missing", table.name(), excerpt(name));
  }
  return plan;
}

std::vector<Bytes> read_hints_csv(InputFile file, const Problem& problem, Notes& notes) {
  CsvTable table(std::move(file), {Column::kId, Column::kOffset}, notes);
  HintCollector hints(problem);
  const auto take = [&](std::string_view /*id*/, std::optional<std::size_t> buffer, const PlanRow& row) {
    if (const char* const fault = hints.add(buffer, row.offset)) throw FileError(table.name(), row.number, fault);
  };
  visit_plan_rows(table, problem, offset_row, take);
  return hints.finish(table.name(), "row", notes);
}

}  // namespace snugfit
