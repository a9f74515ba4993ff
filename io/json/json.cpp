#include "io/json/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/file_error.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

std::string listed(std::span<const std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) (text += text.empty() ? "" : ", ") += name;
  return text;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text, std::string name)
    : name_(std::move(name)), tree_(parse_json(text, name_)) {
  if (tree_.repeated_field == 0) return;
  const JsonValue field(*this, tree_.nodes[tree_.repeated_field]);
  field.fail("the field " + excerpt(field.key()) + " appears twice");
}

std::string JsonValue::path() const {
  std::string path;
  for (JsonValue at = document_->root(); at != *this;) {
    std::size_t index = 0;
    JsonItems::Iterator member = at.members().begin();
    for (; (*member).node_->next_sibling() <= node_; ++member) ++index;
    path += at.is_list() ? fmt::format("[{}]", index) : (path.empty() ? "" : ".") + shortened((*member).key());
    at = *member;
  }
  return path;
}

void JsonValue::fail(const std::string& cause) const {
  const std::string place = path();
  throw FileError(document_->name_ + (place.empty() ? "" : ", ") + place, cause);
}

void JsonValue::expected(const std::string& what) const {
  const std::string found = is_list()     ? "a list"
                            : is_object() ? "an object"
                            : is_text()   ? "the string " + excerpt(view())
                                          : spelling();
  fail("expected " + what + ", but found " + found);
}

std::string JsonValue::spelling() const {
  switch (node_->kind) {
    case Kind::kBoolean:
      return node_->boolean ? "true" : "false";
    case Kind::kInteger:
      return std::to_string(node_->integer);
    case Kind::kLargeInteger:
      return std::to_string(node_->large_integer);
    case Kind::kFloat: {
      const std::string digits = fmt::format("{}", node_->number);
      return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    }
    case Kind::kText:
      return json_string(view());
    default:
      return "null";
  }
}

void JsonValue::allow(std::span<const std::string_view> keys) const {
  for (const JsonValue field : fields()) {
    if (std::ranges::find(keys, field.key()) != keys.end()) continue;
    fail("unknown field " + excerpt(field.key()) + "; the fields are " + listed(keys));
  }
}

JsonValue JsonValue::operator[](std::string_view key) const {
  const std::optional<JsonValue> value = find(key);
  if (!value) fail("the field " + excerpt(key) + " is missing");
  return *value;
}

JsonItems JsonValue::items(std::size_t least, std::size_t most) const {
  if (!is_list()) expected("a list");
  const std::size_t count = node_->members.count;
  if (count < least) fail(fmt::format("expected at least {}, but found {}", counted(least, "item"), count));
  if (count > most) fail(fmt::format("expected at most {}, but found {}", counted(most, "item"), count));
  return members();
}

JsonItems JsonValue::items_of(std::string_view key, std::size_t most) const {
  const std::optional<JsonValue> list = given(key);
  return list ? list->items(0, most) : JsonItems();
}

void JsonValue::require_distinct_items() const {
  if (items().size() < 2) return;
  std::vector<std::string> texts;
  for (const JsonValue item : items()) texts.push_back(item.spelling());
  std::ranges::sort(texts);
  if (const auto twice = std::ranges::adjacent_find(texts); twice != texts.end()) {
    fail(shortened(*twice) + " is listed twice");
  }
}

bool JsonValue::boolean() const {
  if (!is_boolean()) expected("true or false");
  return node_->boolean;
}

std::string_view JsonValue::view() const {
  if (!is_text()) expected("a string");
  return {document_->tree_.texts.data() + node_->text.begin, node_->text.size};
}

std::string_view JsonValue::filled_view() const {
  require(!view().empty(), "the string is empty");
  return view();
}

std::size_t JsonValue::choice(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, view());
  if (found == names.end()) fail(excerpt(view()) + " is not one of " + listed(names));
  return found - names.begin();
}

double JsonValue::number() const {
  if (node_->kind == Kind::kInteger) return static_cast<double>(node_->integer);
  if (node_->kind == Kind::kLargeInteger) return static_cast<double>(node_->large_integer);
  if (node_->kind != Kind::kFloat) expected("a number");
  return node_->number;
}

std::optional<std::int64_t> JsonValue::whole_value() const {
  if (node_->kind == Kind::kInteger) return node_->integer;
  if (node_->kind != Kind::kFloat || !document_->whole_floats_) return std::nullopt;
  constexpr double kExact = 0x1p53;
  if (std::abs(node_->number) >= kExact || node_->number != std::trunc(node_->number)) return std::nullopt;
  return static_cast<std::int64_t>(node_->number);
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const std::optional<std::int64_t> value = whole_value();
  if (value && least <= *value && *value <= most) return *value;
  if (least == std::numeric_limits<std::int64_t>::min()) expected("an integer of 64 bits");
  expected(fmt::format("an integer from {} to {}", least, most));
}

std::uint64_t JsonValue::natural() const {
  return node_->kind == Kind::kLargeInteger ? node_->large_integer : static_cast<std::uint64_t>(integer(0));
}

}  // namespace snugfit
