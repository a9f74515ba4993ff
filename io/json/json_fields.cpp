#include "io/json/json_fields.h"

#include <fmt/core.h>

namespace snugfit {

std::string name_in(JsonValue value) {
  if (value.is_text()) return std::string(value.filled_view());
  if (value.is_null() || value.is_boolean() || value.is_list() || value.is_object()) value.expected("a name");
  return std::to_string(value.integer());
}

Bytes bytes_in(JsonValue value, Bytes (*parse)(std::string_view)) {
  try {
    return value.is_text() ? parse(value.view()) : value.integer(0);
  } catch (const BadValue& error) {
    value.fail(error.what());
  }
}

void require_version(JsonValue root, std::string_view field) {
  const std::optional<JsonValue> version = root.find(field);
  if (!version) root.fail(fmt::format(R"(the version is missing: add "{}": {})", field, kJsonVersion));
  if (version->integer() == kJsonVersion) return;
  version->fail(fmt::format("version {} is not supported, only {}", version->integer(), kJsonVersion));
}

void validate_in(const Problem& problem, JsonValue whole, const JsonItems& buffers) {
  try {
    validate(problem);
  } catch (const InvalidProblem& error) {
    (error.buffer() < buffers.size() ? buffers[error.buffer()] : whole).fail(error.what());
  }
}

}  // namespace snugfit
