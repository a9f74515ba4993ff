// A CSV file with one buffer per row: what problems and plans have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.h"
#include "io/csv/csv_header.h"
#include "io/csv/csv_reader.h"
#include "io/read_options.h"

namespace snugfit {

// Every member throws FileError, naming the current row.
class CsvTable {
 public:
  CsvTable(InputFile file, std::initializer_list<Column> required, Notes& notes,
           UpperBound upper = UpperBound::kExclusive);

  // Moves to the next row that is not blank. False at the end of the file.
  bool next_row();

  [[nodiscard]] bool has(Column column) const { return header_.position(column).has_value(); }
  // Empty if the file has no such column.
  [[nodiscard]] std::string_view text(Column column) const {
    const auto position = header_.position(column);
    return position ? reader_.cells()[*position] : std::string_view();
  }
  // The id's cell for a comma-separated file: the very bytes of this one, wherever those are safe.
  [[nodiscard]] std::string id_cell() const;
  // These three refuse a blank cell.
  [[nodiscard]] std::string_view id() const { return filled(Column::kId); }
  [[nodiscard]] std::int64_t integer(Column column) const { return parse(column, filled(column)); }
  [[nodiscard]] Time upper() const { return half_open(integer(Column::kUpper)); }

  [[nodiscard]] std::int64_t integer_or(Column column, std::int64_t if_blank) const {
    const std::string_view cell = text(column);
    return cell.empty() ? if_blank : parse(column, cell);
  }

  // A vector clock, such as 3:0:2, has a time for each stream.
  [[nodiscard]] bool holds_clock(Column column) const { return text(column).find(':') != std::string_view::npos; }
  // Returns how many times it has.
  std::size_t append_clock(Column column, std::vector<Time>& times) const;

  // An upper bound in this file's convention, as the first time past it.
  [[nodiscard]] Time half_open(Time upper) const;
  [[nodiscard]] bool upper_is_inclusive() const { return header_.upper_is_inclusive; }

  [[nodiscard]] const std::string& name() const { return reader_.name(); }
  // About how many rows the file has, going by the `rows_read` so far; 0 if that cannot be told.
  [[nodiscard]] std::size_t estimate_rows(std::size_t rows_read) const {
    return reader_.file_bytes() / (reader_.bytes_passed() / rows_read);
  }
  [[nodiscard]] std::size_t row() const { return reader_.row(); }
  [[noreturn]] void fail(const std::string& cause) const { reader_.fail(cause); }

 private:
  [[nodiscard]] std::string_view filled(Column column) const;
  [[nodiscard]] std::int64_t parse(Column column, std::string_view cell) const;
  [[nodiscard]] const std::string& title(Column column) const { return header_.titles[*header_.position(column)]; }
  void require_header_width() const;
  void require_unshifted_cells();

  CsvReader reader_;
  CsvHeader header_;
  bool may_end_blank_ = true;  // the last column is not a required one
  std::size_t first_row_ = 0;
  std::size_t first_width_ = 0;
};

}  // namespace snugfit
