// Text as a cell of a CSV file, which a spreadsheet must not run.
#pragma once

#include <string>
#include <string_view>

namespace snugfit {

// A spreadsheet would run it. It would not run a signed number, or a name such as @main.
[[nodiscard]] bool is_formula(std::string_view text);
// It is a formula, or has one after a semicolon or a tab, where some spreadsheets split cells.
[[nodiscard]] bool holds_formula(std::string_view text);
// A formula after one apostrophe or more.
[[nodiscard]] bool is_marked_formula(std::string_view text);
// Without the apostrophe that csv_cell() adds.
[[nodiscard]] inline std::string_view unmarked(std::string_view text) {
  return text.substr(is_marked_formula(text) ? 1 : 0);
}

// Quoted where needed. A formula gets a leading apostrophe; so does a marked one, so that no two texts share a cell.
[[nodiscard]] std::string csv_cell(std::string_view text);
// csv_cell() would change nothing.
[[nodiscard]] bool is_plain_cell(std::string_view text);

}  // namespace snugfit
