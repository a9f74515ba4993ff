// Cells of the tables that a comparison writes. Names come from users, and stay text in each.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "io/json/json_text.h"

namespace snugfit {

[[nodiscard]] inline std::string markdown_cell(std::string_view text) {
  std::string cell;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("\\`*_[]<>|&~$").find(letter) != std::string_view::npos) cell += '\\';
    cell += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return cell;
}

// 35 µs, 1.2 ms, 10 s.
[[nodiscard]] inline std::string short_seconds(double seconds) {
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} µs", seconds * 1e6);
}

}  // namespace snugfit
