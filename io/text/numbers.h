// Numbers as people write them. Each function throws BadValue for text that it would have to guess at.
#pragma once

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "core/problem.h"
#include "io/text/text.h"

namespace snugfit {

// what() quotes the text and gives the cause; the caller adds where it was.
class BadValue : public std::invalid_argument {
 public:
  BadValue(std::string_view text, const std::string& cause) : std::invalid_argument(excerpt(text) + " " + cause) {}
};

// 1024, +1024, 1024.0, 1.024e3 or 0x400.
[[nodiscard]] std::int64_t parse_integer(std::string_view text);

// 4096, 4k, 1MiB or 1.5GiB in powers of 1024; 1MB in powers of 1000. Refuses a fraction of a byte.
[[nodiscard]] Bytes parse_bytes(std::string_view text);
// The same, but drops that fraction, which no buffer could use.
[[nodiscard]] Bytes parse_capacity(std::string_view text);

// 10s, 500ms, 1h30m, plain seconds, or inf. At most kLongestDuration, so that a clock can add it to the present.
[[nodiscard]] std::chrono::duration<double> parse_duration(std::string_view text);
inline constexpr std::chrono::duration<double> kLongestDuration{1e9};

}  // namespace snugfit
