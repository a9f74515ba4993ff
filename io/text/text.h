// Small operations on text that the readers share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace snugfit {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kWhiteSpace = " \t\r\n";

[[nodiscard]] constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

[[nodiscard]] constexpr std::string_view skip_space(std::string_view text) {
  const std::size_t start = text.find_first_not_of(kWhiteSpace);
  return text.substr(start == std::string_view::npos ? text.size() : start);
}

[[nodiscard]] constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

[[nodiscard]] constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Changes ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

// "1 row" or "2 rows".
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);

// The user's text for a message: cut short if it is long, or at a NUL, where what() would end.
[[nodiscard]] std::string shortened(std::string_view text);
[[nodiscard]] inline std::string excerpt(std::string_view text) { return "'" + shortened(text) + "'"; }

}  // namespace snugfit
