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

// A JSON list on one line, of what `text_of` makes of each entry.
template <class Entries, class TextOf>
[[nodiscard]] std::string json_list(const Entries& entries, TextOf text_of) {
  std::string text;
  for (const auto& entry : entries) (text += text.empty() ? "" : ", ") += text_of(entry);
  return '[' + text + ']';
}

}  // namespace snugfit
