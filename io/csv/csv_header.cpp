#include "io/csv/csv_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

#include "io/file_error.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMaxRowsAboveHeader = 100;
constexpr std::size_t kMaxColumnsListed = 30;
constexpr std::string_view kDelimiters = ",;\t|";

struct ColumnName {
  std::string_view name;
  Column column;
};

// A column's usual name comes before its others.
constexpr std::array kColumnNames{
    ColumnName{"id", Column::kId},        ColumnName{"buffer", Column::kId},
    ColumnName{"buffer_id", Column::kId}, ColumnName{"lower", Column::kLower},
    ColumnName{"start", Column::kLower},  ColumnName{"begin", Column::kLower},
    ColumnName{"upper", Column::kUpper},  ColumnName{"end", Column::kUpper},
    ColumnName{"size", Column::kSize},    ColumnName{"alignment", Column::kAlignment},
    ColumnName{"gaps", Column::kGaps},    ColumnName{"offset", Column::kOffset},
    ColumnName{"hint", Column::kHint},    ColumnName{"size_bytes", Column::kSize},
};

// The stems of the model's words, and of other tools' words for the same. To ignore a column with one of these in its
// title could give a plan that breaks what its author asked for. An underscore marks the edge of a word.
constexpr std::array kConstraintMarks{
    "lign"sv,    "pool"sv,      "alias"sv,    "offset"sv,   "ofset"sv,     "_addr"sv,     "_coloc"sv,      "_reserv"sv,
    "_bank"sv,   "_arena"sv,    "capacit"sv,  "_pin_"sv,    "_pins_"sv,    "pinned"sv,    "_fixed"sv,      "_gap_"sv,
    "_gaps_"sv,  "_hint"sv,     "conflict"sv, "space_"sv,   "inplace"sv,   "_in_place"sv, "constraint"sv,  "exclu"sv,
    "separat"sv, "displace"sv,  "_base_"sv,   "_bases_"sv,  "penalt"sv,    "objective"sv, "_live_"sv,      "_during_"sv,
    "_holds_"sv, "_flexible"sv, "spill"sv,    "reuse"sv,    "_share"sv,    "overlap"sv,   "_branches_"sv,  "_branch_"sv,
    "_arm_"sv,   "_arms_"sv,    "mayshare"sv, "_stream_"sv, "_streams_"sv, "_clocks_"sv,  "vector_clock"sv};

// NumPy puts # before a header, and a title pasted from a page may have a no-break or zero-width space.
std::string normal_title(std::string_view title) {
  std::string result = lower_case(title);
  for (const std::string_view space : {"\u00A0"sv, "\u200B"sv, kByteOrderMark}) {
    for (std::size_t at = 0; (at = result.find(space, at)) != std::string::npos;) {
      std::fill_n(&result[at], space.size(), ' ');
    }
  }
  std::ranges::replace_if(
      result, [](char letter) { return " \t-.()[]#"sv.find(letter) != std::string_view::npos; }, '_');
  result.erase(std::unique(result.begin(), result.end(), [](char a, char b) { return a == '_' && b == '_'; }),
               result.end());
  if (result.starts_with('_') && !title.starts_with('_')) result.erase(0, 1);
  if (result.ends_with('_') && !title.ends_with('_')) result.pop_back();
  return result;
}

std::optional<Column> column_titled(std::string_view title) {
  const auto* const match = std::ranges::find(kColumnNames, normal_title(title), &ColumnName::name);
  return match == kColumnNames.end() ? std::nullopt : std::optional(match->column);
}

bool looks_like_constraint(std::string_view title) {
  std::string spaced;  // baseId is two words
  for (const char letter : title) {
    if (letter >= 'A' && letter <= 'Z' && !spaced.empty() && spaced.back() >= 'a') spaced += ' ';
    spaced += letter;
  }
  std::string words = "_" + normal_title(spaced) + "_";
  constexpr std::string_view kHarmless = "namespace";
  if (const std::size_t at = words.find(kHarmless); at != std::string::npos) words.erase(at, kHarmless.size());
  return std::ranges::any_of(kConstraintMarks,
                             [&](std::string_view mark) { return words.find(mark) != std::string::npos; });
}

// Such as "# alignment: 64" or "capacity,1024".
bool sets_constraint(const CsvReader& reader) {
  const std::string row = fmt::to_string(fmt::join(reader.cells(), ","));
  const std::size_t sign = row.find_first_of(":=,;\t|");
  const std::size_t value = row.find_first_not_of(":=,;\t| ", sign);
  return value != std::string::npos && is_digit(row[value]) && looks_like_constraint(row.substr(0, sign));
}

std::vector<std::string_view> missing_columns(const CsvReader& reader, std::initializer_list<Column> required) {
  std::array<bool, kColumnCount> present{};
  for (const std::string_view title : reader.cells()) {
    if (const auto column = column_titled(title)) present[static_cast<std::size_t>(*column)] = true;
  }
  std::vector<std::string_view> missing;
  for (const Column column : required) {
    if (present[static_cast<std::size_t>(column)]) continue;
    missing.push_back(std::ranges::find(kColumnNames, column, &ColumnName::column)->name);
  }
  return missing;
}

bool looks_like_buffer(const CsvReader& reader) {
  return std::ranges::count_if(reader.cells(), [](std::string_view cell) {
           return !cell.empty() && cell.find_first_not_of("-.0123456789") == std::string_view::npos;
         }) >= 3;
}

CsvHeader interpret_header(const CsvReader& reader, char delimiter, Notes& notes) {
  CsvHeader header;
  header.delimiter = delimiter;
  header.titles.assign(reader.cells().begin(), reader.cells().end());
  header.width = header.titles.size();
  while (header.titles.back().empty()) header.titles.pop_back();

  std::vector<std::string> ignored;
  for (std::size_t position = 0; position < header.titles.size(); ++position) {
    const std::string& title = header.titles[position];
    const std::optional<Column> column = column_titled(title);
    if (!column) {
      if (looks_like_constraint(title)) {
        reader.fail(
            fmt::format("column {} looks like a constraint, but only alignment, gaps, offset and hint are read; "
                        "state it in Snugfit's JSON or, if it is none, rename or remove it",
                        excerpt(title)));
      }
      ignored.push_back(title.empty() ? fmt::format("number {} (unnamed)", position + 1) : excerpt(title));
      continue;
    }
    if (const auto earlier = header.position(*column)) {
      reader.fail(fmt::format("columns {} and {} give the same thing; keep one", excerpt(header.titles[*earlier]),
                              excerpt(title)));
    }
    header.positions[static_cast<std::size_t>(*column)] = position;
    header.upper_is_inclusive |= normal_title(title) == "end";
  }
  if (ignored.size() > kMaxColumnsListed) {
    ignored[kMaxColumnsListed - 1] = fmt::format("and {} more", ignored.size() - kMaxColumnsListed + 1);
    ignored.resize(kMaxColumnsListed);
  }
  if (!ignored.empty()) {
    notes.push_back(
        at_row(reader.name(), reader.row(),
               fmt::format("ignored column{} {}", ignored.size() == 1 ? "" : "s", fmt::join(ignored, ", "))));
  }
  return header;
}

// One way to split a row, and how far that leaves it from being the header.
struct Candidate {
  std::size_t row = 0;
  char delimiter = ',';
  std::vector<std::string_view> missing;
  bool is_buffer = false;
};

// The best split of the row at the cursor; none if the row is blank.
std::optional<Candidate> best_split(CsvReader& reader, std::initializer_list<Column> required) {
  std::optional<Candidate> best;
  for (const char delimiter : kDelimiters) {
    reader.split_row(delimiter);
    if (reader.is_blank_row()) return std::nullopt;
    Candidate candidate{reader.row(), delimiter, missing_columns(reader, required), looks_like_buffer(reader)};
    if (candidate.missing.empty() || candidate.is_buffer) return candidate;
    if (!best || candidate.missing.size() < best->missing.size()) best = std::move(candidate);
  }
  return best;
}

}  // namespace

CsvHeader find_header(CsvReader& reader, std::initializer_list<Column> required, Notes& notes) {
  std::optional<Candidate> nearest;  // gets the blame if no row is a header
  std::optional<std::size_t> constraint_row;
  for (std::size_t skipped = 0; skipped <= kMaxRowsAboveHeader && reader.split_row(','); reader.advance()) {
    const std::optional<Candidate> candidate = best_split(reader, required);
    if (!candidate) continue;
    if (candidate->missing.empty()) {
      if (constraint_row) {
        throw FileError(reader.name(), *constraint_row,
                        "this looks like a constraint, but rows above the header are not read; give it as a column, "
                        "as a flag or in Snugfit's JSON, and remove the row");
      }
      const std::string note = fmt::format("ignored {} above this header", counted(skipped, "row"));
      if (skipped > 0) notes.push_back(at_row(reader.name(), reader.row(), note));
      return interpret_header(reader, candidate->delimiter, notes);
    }
    if (!nearest || candidate->missing.size() < nearest->missing.size()) nearest = candidate;
    if (candidate->is_buffer) break;  // a row of data must not be skipped as a title
    if (!constraint_row && sets_constraint(reader)) constraint_row = reader.row();
    ++skipped;
  }

  if (!nearest) throw FileError(reader.name(), "the file is empty");
  throw FileError(reader.name(), nearest->row,
                  nearest->missing.size() == required.size()
                      ? fmt::format("expected a header with the columns {}", fmt::join(nearest->missing, ","))
                      : fmt::format("the header has no '{}' column", fmt::join(nearest->missing, "' or '")));
}

}  // namespace snugfit
