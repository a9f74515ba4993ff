// Splits a CSV file into rows and cells, holding one block of the file at a time.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.h"

namespace snugfit {

inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxCells = 65'536;

// RFC 4180, and also: LF or CR line ends, a UTF-8 byte-order mark, and blanks around cells, which are dropped.
// Every member throws FileError.
class CsvReader {
 public:
  explicit CsvReader(InputFile file);

  // Splits the row at the cursor, and stays there. False at the end of the file.
  bool split_row(char delimiter);
  // Moves past the row that was last split.
  void advance();

  // These describe the row that was last split. The cells last until the next split.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  // With its blanks and quotes.
  [[nodiscard]] std::string_view cell_as_written(std::size_t position, char delimiter) const;
  [[nodiscard]] bool is_blank_row() const;
  [[nodiscard]] bool has_text_after_quote() const { return text_after_quote_; }
  [[nodiscard]] std::size_t row() const { return row_; }

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  [[nodiscard]] std::size_t file_bytes() const { return file_.size(); }
  [[nodiscard]] std::size_t bytes_passed() const { return block_start_ + cursor_; }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  bool try_split(char delimiter);
  const char* take_quoted_cell(const char* at, const char* end);
  void refill();

  InputFile file_;
  std::string block_;
  std::size_t block_start_ = 0;  // in the file
  std::size_t cursor_ = 0;
  bool file_ended_ = false;
  std::size_t row_ = 1;

  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  // backs the cells that held doubled quotes
  std::size_t row_bytes_ = 0;
  std::size_t row_lines_ = 0;
  bool text_after_quote_ = false;
};

}  // namespace snugfit
