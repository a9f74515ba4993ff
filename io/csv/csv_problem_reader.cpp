#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "io/csv/csv_cell.h"
#include "io/csv/csv_format.h"
#include "io/csv/csv_table.h"
#include "io/file_error.h"
#include "io/name_index.h"
#include "io/problem_columns.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

// The row of each buffer, stored only where blank lines break the sequence.
class RowNumbers {
 public:
  void add(std::size_t buffer, std::size_t row) {
    if (runs_.empty() || runs_.back().row_minus_buffer != row - buffer) runs_.push_back({buffer, row - buffer});
  }
  [[nodiscard]] std::size_t of(std::size_t buffer) const {
    return buffer + std::prev(std::ranges::upper_bound(runs_, buffer, {}, &Run::first_buffer))->row_minus_buffer;
  }

 private:
  struct Run {
    std::size_t first_buffer;
    std::size_t row_minus_buffer;
  };
  std::vector<Run> runs_;
};

bool take_integer(std::string_view& text, std::int64_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc();
}

bool take_mark(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

Gap parse_gap(const CsvTable& table, std::size_t buffer, std::string_view word) {
  Gap gap{.buffer = buffer};
  std::string_view rest = word;
  bool valid = take_integer(rest, gap.lower) && take_mark(rest, '-') && take_integer(rest, gap.upper);
  if (valid && take_mark(rest, '@')) {
    valid = take_integer(rest, gap.low) && take_mark(rest, ':') && take_integer(rest, gap.high);
  }
  if (!valid || !rest.empty()) {
    table.fail(fmt::format("gap {} is not like 3-6 or 3-6@2:6; put spaces between gaps only", excerpt(word)));
  }
  gap.upper = table.half_open(gap.upper);
  return gap;
}

void append_gaps(const CsvTable& table, std::size_t buffer, std::vector<Gap>& gaps) {
  const std::size_t first = gaps.size();
  for (std::string_view rest = trim(table.text(Column::kGaps)); !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    gaps.push_back(parse_gap(table, buffer, word));
    rest = trim(rest.substr(word.size()));
  }
  if (gaps.size() > kMaxBuffers) table.fail(fmt::format("more than {} gaps", kMaxBuffers));
  sort_gaps(std::span(gaps).subspan(first));
}

void append_clock(const CsvTable& table, Column column, std::vector<Time>& times, Problem& problem) {
  const std::size_t streams = table.append_clock(column, times);
  if (!problem.has_clocks()) problem.clocks.streams = streams;
  if (streams == problem.clocks.streams) return;
  table.fail(fmt::format("clocks of different lengths: {} {} of buffer {} has {}, but the first, of {}, has {}",
                         column == Column::kLower ? "lower" : "upper", excerpt(table.text(column)), excerpt(table.id()),
                         counted(streams, "time"), excerpt(problem.names[0]), problem.clocks.streams));
}

// The first row decides whether the times are clocks.
void append_times(const CsvTable& table, Problem& problem) {
  if (problem.has_clocks() || (problem.lower.empty() && table.holds_clock(Column::kLower))) {
    append_clock(table, Column::kLower, problem.clocks.lower, problem);
    append_clock(table, Column::kUpper, problem.clocks.upper, problem);
  } else {
    problem.lower.push_back(table.integer(Column::kLower));
    problem.upper.push_back(table.upper());
  }
}

void append_buffer(const CsvTable& table, Problem& problem) {
  const std::size_t buffer = problem.buffers();
  if (buffer == kMaxBuffers) table.fail(fmt::format("more than {} buffers", kMaxBuffers));
  append_times(table, problem);
  problem.size.push_back(table.integer(Column::kSize));
  const Bytes alignment = table.integer_or(Column::kAlignment, 1);
  append_optional(problem.alignment, buffer, alignment == 0 ? 1 : alignment, 1);
  append_optional(problem.pin, buffer, table.integer_or(Column::kOffset, kNoOffset), kNoOffset);
  append_optional(problem.hint, buffer, table.integer_or(Column::kHint, kNoOffset), kNoOffset);
  if (table.has(Column::kGaps)) append_gaps(table, buffer, problem.gaps);
}

bool is_total_label(std::string_view id) {
  if (id.ends_with(':')) id.remove_suffix(1);
  const std::string word = lower_case(id);
  return word == "total" || word == "sum" || word == "summe";
}

// It has no times, so it cannot be a buffer. `sum` is that of the sizes above it.
bool is_bare_total(const CsvTable& table, std::uint64_t sum) {
  return table.text(Column::kLower).empty() && table.text(Column::kUpper).empty() &&
         std::cmp_equal(table.integer_or(Column::kSize, -1), sum);
}

bool ends_with_sum(std::span<const std::int64_t> column) {
  std::uint64_t sum = 0;  // may wrap
  for (const std::int64_t value : column.first(column.size() - 1)) sum += static_cast<std::uint64_t>(value);
  return sum == static_cast<std::uint64_t>(column.back());
}

// The last row's times are the sums of those above it.
bool ends_with_summed_times(const Problem& problem) {
  return ends_with_sum(problem.lower) && ends_with_sum(problem.upper);
}

// The last row's times are the extremes of those above it.
bool ends_with_extreme_times(const Problem& problem) {
  const std::size_t others = problem.buffers() - 1;
  return problem.lower.back() == std::ranges::min(std::span(problem.lower).first(others)) &&
         problem.upper.back() == std::ranges::max(std::span(problem.upper).first(others));
}

// With times, a row of totals is also a valid buffer, and one that would double the peak. Three sums show it in any
// language, given enough rows to rule out chance. So does a label, with the sum of the sizes.
bool ends_with_total(const Problem& problem, bool label_is_enough) {
  constexpr std::size_t kRowsBeyondChance = 6;
  const std::size_t rows = problem.buffers();
  if (rows < 3 || problem.size.back() == 0 || !ends_with_sum(problem.size)) return false;
  if (problem.has_clocks()) return is_total_label(problem.names[rows - 1]);
  if (!is_total_label(problem.names[rows - 1])) return rows >= kRowsBeyondChance && ends_with_summed_times(problem);
  return label_is_enough || ends_with_summed_times(problem) || ends_with_extreme_times(problem);
}

[[noreturn]] void refuse_total(const Problem& problem, const CsvTable& table, const RowNumbers& rows) {
  throw FileError(table.name(), rows.of(problem.buffers() - 1),
                  "this looks like a row of totals; delete it or, if it is a buffer, move it up or rename it");
}

// `name_of` gives the current row's name.
RowNumbers append_buffers(CsvTable& table, Problem& problem, Notes& notes, const auto& name_of) {
  constexpr std::size_t kSampleRows = 16'384;
  RowNumbers rows;
  std::uint64_t sum = 0;
  while (table.next_row()) {
    if (is_bare_total(table, sum)) {
      if (const std::string_view id = table.text(Column::kId); !id.empty() && !is_total_label(id)) {
        table.fail("this row has no times, and looks like a row of totals; delete it, or give it times");
      }
      const std::size_t row = table.row();
      if (table.next_row()) throw FileError(table.name(), row, "this row of totals has more rows below it; delete it");
      notes.push_back(at_row(table.name(), row, "ignored this row of totals"));
      break;
    }
    if (problem.buffers() == kSampleRows) {
      reserve_buffers(problem, std::min(table.estimate_rows(kSampleRows), kMaxBuffers));
    }
    rows.add(problem.buffers(), table.row());
    problem.names.push_back(std::invoke(name_of, table));
    append_buffer(table, problem);
    sum += static_cast<std::uint64_t>(problem.size.back());
  }
  return rows;
}

CsvTable problem_table(InputFile file, Notes& notes, UpperBound upper) {
  return {std::move(file), {Column::kId, Column::kLower, Column::kUpper, Column::kSize}, notes, upper};
}

void validate_rows(const Problem& problem, const CsvTable& table, const RowNumbers& rows) {
  try {
    validate(problem);
  } catch (const InvalidProblem& error) {
    throw FileError(table.name(), rows.of(error.buffer()),
                    std::string(error.what()) +
                        (table.upper_is_inclusive() ? " (upper bounds shown are 1 more than in the file)" : ""));
  }
}

// A file with a bare formula was written by a program that marks none, so its apostrophes are part of its ids.
void unmark_formulas(Names& names) {
  bool has_marks = false;
  for (std::size_t buffer = 0; buffer < names.size(); ++buffer) {
    if (is_formula(names[buffer])) return;
    has_marks |= is_marked_formula(names[buffer]);
  }
  if (!has_marks) return;
  Names plain;
  for (std::size_t buffer = 0; buffer < names.size(); ++buffer) plain.push_back(unmarked(names[buffer]));
  names = std::move(plain);
}

void clip_gaps_to_lifetimes(Problem& problem) {
  for (Gap& gap : problem.gaps) {
    gap.lower = std::max(gap.lower, problem.lower[gap.buffer]);
    gap.upper = std::min(gap.upper, problem.upper[gap.buffer]);
  }
  std::erase_if(problem.gaps, [](const Gap& gap) { return gap.lower >= gap.upper; });
}

}  // namespace

Problem read_problem_csv(InputFile file, Notes& notes, UpperBound upper) {
  CsvTable table = problem_table(std::move(file), notes, upper);
  Problem problem;
  const RowNumbers rows = append_buffers(table, problem, notes, &CsvTable::id);
  unmark_formulas(problem.names);
  validate_rows(problem, table, rows);
  if (const auto repeat = NameIndex(problem.names).first_repeat()) {
    throw FileError(
        table.name(), rows.of(repeat->second),
        fmt::format("id {} repeats row {}", excerpt(problem.names[repeat->second]), rows.of(repeat->first)));
  }
  if (ends_with_total(problem, /*label_is_enough=*/true)) refuse_total(problem, table, rows);
  if (const auto buffer = first_never_live(problem);
      buffer && upper == UpperBound::kUnstated && !table.upper_is_inclusive()) {
    throw FileError(table.name(), rows.of(*buffer),
                    "upper equals lower, so this buffer would never be live; if buffers are still live at upper, give "
                    "--upper inclusive or title the column end, and otherwise give --upper exclusive");
  }
  return problem;
}

Problem read_minimalloc_csv(InputFile file, Notes& notes) {
  CsvTable table = problem_table(std::move(file), notes, UpperBound::kExclusive);
  Problem problem;
  const RowNumbers rows = append_buffers(table, problem, notes, &CsvTable::id_cell);
  if (problem.has_clocks())
    throw FileError(table.name(), rows.of(0), "the times are clocks, which only snugfit solve reads");
  for (Bytes& hint : problem.hint) hint = std::max(hint, kNoOffset);
  clip_gaps_to_lifetimes(problem);
  validate_rows(problem, table, rows);
  if (ends_with_total(problem, /*label_is_enough=*/false)) refuse_total(problem, table, rows);
  return problem;
}

}  // namespace snugfit
