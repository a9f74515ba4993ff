// Finds the header of MiniMalloc's CSV, and decides what each column means.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "io/csv/csv_reader.h"
#include "io/notes.h"

namespace snugfit {

enum class Column : std::uint8_t { kId, kLower, kUpper, kSize, kAlignment, kGaps, kOffset, kHint };
inline constexpr std::size_t kColumnCount = 8;

struct CsvHeader {
  char delimiter = ',';
  std::vector<std::string> titles;  // as written, up to the last that is not blank
  std::size_t width = 0;            // in cells, the blank ones after those included
  std::array<std::optional<std::size_t>, kColumnCount> positions;
  bool upper_is_inclusive = false;  // the column is `end`, or the user says so

  [[nodiscard]] std::optional<std::size_t> position(Column column) const {
    return positions[static_cast<std::size_t>(column)];
  }
};

// The header is the first row that has all the required columns. Leaves the reader's last split on it.
[[nodiscard]] CsvHeader find_header(CsvReader& reader, std::initializer_list<Column> required, Notes& notes);

}  // namespace snugfit
