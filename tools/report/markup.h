// What the pictures and tables share: safe text, short numbers and colours.
#pragma once

#include <fmt/core.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/problem.h"

namespace snugfit {

// For an element's content or a quoted attribute. What XML forbids, such as bytes that are not UTF-8, becomes U+FFFD.
[[nodiscard]] std::string xml_text(std::string_view text);

template <class Number>
[[nodiscard]] std::string number_or(const std::optional<Number>& number, const char* otherwise) {
  return number ? fmt::format("{}", *number) : otherwise;
}

// 512 B, 1.5 KiB, 320 MiB.
[[nodiscard]] std::string short_bytes(Bytes bytes);

// 0%, <0.01%, 12.34%.
[[nodiscard]] std::string percent(double ratio);

// The opening tag of a picture, and its white ground.
[[nodiscard]] std::string svg_start(int width, int height);

// `attributes` is markup. `text` is not.
[[nodiscard]] std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = "");
[[nodiscard]] std::string svg_line(double x1, double y1, double x2, double y2, std::string_view attributes);

// Light enough for dark labels, with no red, which marks the capacity.
inline constexpr std::array<std::string_view, 10> kBufferColours{"#7fb2e0", "#f2c879", "#8fd0b0", "#b7a4e0", "#f0ad86",
                                                                 "#6cc9d6", "#c3d67f", "#e6a6cb", "#c4a989", "#8c9cf0"};

}  // namespace snugfit
