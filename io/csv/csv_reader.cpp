#include "io/csv/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/file_error.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

constexpr std::size_t kFirstBlockBytes = std::size_t{4} << 10;  // a small file touches little memory
constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char letter : text) {
    if (letter == '\r' || (letter == '\n' && previous != '\r')) ++count;
    previous = letter;
  }
  return count;
}

std::string undouble_quotes(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) result += text[at];
  return result;
}

// The two scans below stop at the NUL that ends the block.
const char* skip_blanks(const char* at, char delimiter) {
  while (is_blank(*at) && *at != delimiter) ++at;
  return at;
}

const char* find_cell_end(const char* at, char delimiter) {
  while (*at != delimiter && *at != '\n' && *at != '\r' && *at != '\0') ++at;
  return at;
}

// `end` if there is none.
const char* find_closing_quote(const char* opening, const char* end) {
  const char* quote = std::find(opening + 1, end, '"');
  while (quote != end && quote[1] == '"') quote = std::find(quote + 2, end, '"');
  return quote;
}

}  // namespace

CsvReader::CsvReader(InputFile file) : file_(std::move(file)) {
  refill();
  if (block_.starts_with(kByteOrderMark)) cursor_ = kByteOrderMark.size();
}

bool CsvReader::split_row(char delimiter) {
  while (!file_ended_ || cursor_ < block_.size()) {
    if (try_split(delimiter)) return true;
    refill();
  }
  return false;
}

void CsvReader::advance() {
  cursor_ += row_bytes_;
  row_ += row_lines_;
}

std::string_view CsvReader::cell_as_written(std::size_t position, char delimiter) const {
  for (const char* begin = block_.data() + cursor_;; --position) {
    const char* at = skip_blanks(begin, delimiter);
    if (*at == '"') at = find_closing_quote(at, block_.data() + block_.size());
    at = find_cell_end(at, delimiter);
    if (position == 0) return {begin, at};
    begin = at + 1;
  }
}

bool CsvReader::is_blank_row() const {
  return std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty(); });
}

void CsvReader::fail(const std::string& cause) const { throw FileError(name(), row_, cause); }

// False if the row may go on past the block.
bool CsvReader::try_split(char delimiter) {
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  row_lines_ = 1;
  text_after_quote_ = false;

  const char* const begin = block_.data() + cursor_;
  const char* const end = block_.data() + block_.size();
  const char* at = begin;
  for (;; ++at) {
    at = skip_blanks(at, delimiter);
    const bool quoted = *at == '"';
    const char* const unquoted = quoted ? take_quoted_cell(at, end) : at;
    at = find_cell_end(unquoted, delimiter);
    const std::string_view text = trim(std::string_view(unquoted, at));
    if (quoted) {
      text_after_quote_ |= !text.empty();
    } else {
      cells_.emplace_back(text.data(), text.size());
    }
    if (*at != delimiter) break;
    if (cells_.size() >= kMaxCells) fail(fmt::format("the row has more than {} cells", kMaxCells));
  }
  if (end - at < 2 && !file_ended_) return false;  // a CR needs the byte after it
  if (at != end) at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
  row_bytes_ = static_cast<std::size_t>(at - begin);
  return true;
}

// Returns the place after the closing quote, or `end` if that is still to be read.
const char* CsvReader::take_quoted_cell(const char* at, const char* end) {
  const char* const quote = find_closing_quote(at, end);
  if (quote == end) {
    if (file_ended_) fail("a quote is never closed");
    return end;
  }
  const std::string_view text(at + 1, quote);
  const bool doubled = text.find('"') != std::string_view::npos;
  row_lines_ += count_line_ends(text);
  cells_.push_back(doubled ? unescaped_.emplace_back(undouble_quotes(text)) : text);
  return quote + 1;
}

// Keeps the unfinished row and at least doubles it, so that splitting a long row again stays linear.
void CsvReader::refill() {
  block_.erase(0, cursor_);
  block_start_ += std::exchange(cursor_, 0);
  const std::size_t kept = block_.size();
  if (kept >= kMaxRowBytes)
    fail(fmt::format("the row is longer than {} MiB, or a quote is never closed", kMaxRowBytes >> 20));
  const std::size_t usual = block_start_ == 0 ? kFirstBlockBytes : kBlockBytes;
  const std::size_t wanted = std::min(std::max(usual, kept), kMaxRowBytes - kept);
  block_.resize(kept + wanted);
  const std::size_t count = file_.read(std::span(block_).subspan(kept));
  block_.resize(kept + count);
  file_ended_ = count < wanted;

  if (const std::size_t nul = block_.find('\0', kept); nul != std::string::npos) {
    throw FileError(name(), row_ + count_line_ends(std::string_view(block_).substr(0, nul)), kNotText);
  }
}

}  // namespace snugfit
