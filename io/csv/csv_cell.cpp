#include "io/csv/csv_cell.h"

#include <algorithm>

#include "io/text/text.h"

namespace snugfit {
namespace {

bool needs_quotes(std::string_view text) {
  const auto is_special = [](char letter) {
    return letter == ',' || letter == '"' || letter == '\n' || letter == '\r';
  };
  return trim(text).size() != text.size() || std::ranges::any_of(text, is_special) || holds_formula(text);
}

}  // namespace

bool is_formula(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text[0]) <= ' ') text.remove_prefix(1);
  if (text.starts_with('@')) return text.find_first_of("(|!+*^&=<>") != std::string_view::npos;
  if (text.starts_with('+') || text.starts_with('-')) {
    return text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
  }
  return text.starts_with('=');
}

bool holds_formula(std::string_view text) {
  for (const auto* begin = text.begin();; ++begin) {
    const auto* const end =
        std::find_if(begin, text.end(), [](char letter) { return letter == ';' || letter == '\t'; });
    if (is_formula({begin, end})) return true;
    if (end == text.end()) return is_formula(text);
    begin = end;
  }
}

bool is_marked_formula(std::string_view text) {
  return text.starts_with('\'') && is_formula(text.substr(std::min(text.find_first_not_of('\''), text.size())));
}

bool is_plain_cell(std::string_view text) { return !needs_quotes(text) && !is_marked_formula(text); }

std::string csv_cell(std::string_view text) {
  if (is_plain_cell(text)) return std::string(text);
  std::string cell = is_formula(text) || is_marked_formula(text) ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace snugfit
