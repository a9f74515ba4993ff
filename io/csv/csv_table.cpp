#include "io/csv/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "io/csv/csv_cell.h"
#include "io/text/numbers.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

// The two cells could be one number that a thousands separator split, such as 150,528.
bool could_be_one_number(std::string_view high, std::string_view low) {
  if (high.starts_with('-') || high.starts_with('+')) high.remove_prefix(1);
  return !high.empty() && high.size() <= 3 && high[0] != '0' && std::ranges::all_of(high, is_digit) &&
         std::ranges::find_if_not(low, is_digit) - low.begin() == 3;
}

}  // namespace

CsvTable::CsvTable(InputFile file, std::initializer_list<Column> required, Notes& notes, UpperBound upper)
    : reader_(std::move(file)), header_(find_header(reader_, required, notes)) {
  header_.upper_is_inclusive |= upper == UpperBound::kInclusive;
  for (const Column column : required) may_end_blank_ &= header_.position(column) != header_.titles.size() - 1;
}

bool CsvTable::next_row() {
  do {
    reader_.advance();
    if (!reader_.split_row(header_.delimiter)) return false;
    if (reader_.has_text_after_quote()) fail("text follows a closing quote; inside quotes, write a quote as \"\"");
  } while (reader_.is_blank_row());
  require_header_width();
  if (may_end_blank_) require_unshifted_cells();
  return true;
}

// A lost or stray delimiter shifts cells into the wrong columns, where they may still read as numbers.
void CsvTable::require_header_width() const {
  const auto cells = reader_.cells();
  const std::size_t wanted = header_.titles.size();
  std::size_t width = cells.size();
  while (width > wanted && cells[width - 1].empty()) --width;
  if (width == wanted) return;
  fail(fmt::format("the row has {}, but the header has {}", counted(width, "cell"), wanted));
}

// A blank last cell that a stray delimiter pushes past the header looks like a mere trailing delimiter.
void CsvTable::require_unshifted_cells() {
  const auto cells = reader_.cells();
  if (cells.size() > header_.width && header_.delimiter == ',') {
    for (std::size_t low = cells.size() - 1; low > 0; --low) {
      if (!could_be_one_number(cells[low - 1], cells[low])) continue;
      fail(
          fmt::format("the row has {} cells, but the header has {}, and {},{} could be one number; remove the "
                      "thousands separator or the last comma",
                      cells.size(), header_.width, cells[low - 1], shortened(cells[low])));
    }
  }
  if (first_row_ == 0) {
    first_row_ = row();
    first_width_ = cells.size();
  } else if (cells.size() != first_width_) {
    fail(fmt::format("the row has {} cells, but row {} has {}; one has a stray or a missing delimiter", cells.size(),
                     first_row_, first_width_));
  }
}

std::string CsvTable::id_cell() const {
  const std::string_view id = text(Column::kId);
  if (header_.delimiter != ',' || holds_formula(id)) return csv_cell(unmarked(id));
  return std::string(reader_.cell_as_written(*header_.position(Column::kId), ','));
}

std::string_view CsvTable::filled(Column column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) fail(title(column) + " is blank");
  return cell;
}

std::int64_t CsvTable::parse(Column column, std::string_view cell) const {
  try {
    return parse_integer(cell);
  } catch (const BadValue& error) {
    if (cell == title(column)) fail("the header is repeated; a file holds one table");
    const bool is_clock = (column == Column::kLower || column == Column::kUpper) && holds_clock(column);
    fail(title(column) + " " + error.what() + (is_clock ? "; if one time is a clock, all must be, of one length" : ""));
  }
}

std::size_t CsvTable::append_clock(Column column, std::vector<Time>& times) const {
  if (header_.upper_is_inclusive)
    fail("clocks cannot be inclusive; title the column upper, and give no --upper inclusive");
  const std::string_view cell = filled(column);
  const char* const last = cell.data() + cell.size();
  const std::size_t before = times.size();
  for (const char* at = cell.data();;) {
    const auto [end, error] = std::from_chars(at, last, times.emplace_back());
    // A leading zero shows a time of day, or a clock that a spreadsheet took for one.
    if (error != std::errc() || (*at == '0' && end - at > 1) || (end != last && *end != ':')) {
      fail(fmt::format("{} {} is neither an integer nor a clock like 3:0:2, with no leading zeros", title(column),
                       excerpt(cell)));
    }
    if (times.size() - before > kMaxStreams)
      fail(fmt::format("{} has more than {} streams", title(column), kMaxStreams));
    if (end == last) return times.size() - before;
    at = end + 1;
  }
}

Time CsvTable::half_open(Time upper) const {
  if (!header_.upper_is_inclusive) return upper;
  if (upper == std::numeric_limits<Time>::max()) fail(fmt::format("the time after {} does not fit in 64 bits", upper));
  return upper + 1;
}

}  // namespace snugfit
