// The fields that several of the JSON formats read alike.
#pragma once

#include <string>
#include <string_view>

#include "core/problem.h"
#include "io/json/json.h"
#include "io/text/numbers.h"

namespace snugfit {

// Of every format.
inline constexpr int kJsonVersion = 1;

// A name: a string, or an integer standing for its digits.
[[nodiscard]] std::string name_in(JsonValue value);
// An integer, or a string such as "64KiB" or "0x2000".
[[nodiscard]] Bytes bytes_in(JsonValue value, Bytes (*parse)(std::string_view) = parse_bytes);
// Requires the field to hold the version that this build reads.
void require_version(JsonValue root, std::string_view field);
// validate(), with a fault reported at its buffer's place in the file.
void validate_in(const Problem& problem, JsonValue whole, const JsonItems& buffers);

}  // namespace snugfit
