#include "io/csv_table.h"

#include <fmt/core.h>

#include <limits>

#include "io/numbers.h"

namespace snugfit {

bool CsvTable::next_row() {
  do {
    reader_.advance();
    if (!reader_.split_row(header_.delimiter)) return false;
    if (reader_.has_text_after_quote()) fail("text follows a closing quote; inside quotes, write a quote as \"\"");
  } while (reader_.is_blank_row());
  require_header_width();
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
    fail(title(column) + " " + error.what());
  }
}

Time CsvTable::half_open(Time upper) const {
  if (!header_.upper_is_inclusive) return upper;
  if (upper == std::numeric_limits<Time>::max()) fail(fmt::format("the time after {} does not fit in 64 bits", upper));
  return upper + 1;
}

}  // namespace snugfit
