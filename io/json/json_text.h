// Small pieces of JSON text.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace snugfit {

// True if the text needs only quotes around it.
[[nodiscard]] inline bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

// In quotes, escaped. Throws std::invalid_argument if the text is not UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

// With U+FFFD in place of the bytes that are not UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view text);

// The fewest digits that read back as the number, with an exponent only below 0.0001 and from 1e16 on.
[[nodiscard]] std::string json_decimal(double number);

}  // namespace snugfit
