// Strict reading of JSON. Every refusal is a FileError that names the file and the field.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/json/json_text.h"
#include "io/json/json_tree.h"

namespace snugfit {

class JsonDocument;
class JsonItems;

// A view into a document.
class JsonValue {
 public:
  using Keys = std::initializer_list<std::string_view>;

  JsonValue() = default;
  JsonValue(const JsonDocument& document, const JsonNode& node) : document_(&document), node_(&node) {}
  bool operator==(const JsonValue&) const = default;

  [[nodiscard]] bool is_null() const { return node_->kind == Kind::kNull; }
  [[nodiscard]] bool is_boolean() const { return node_->kind == Kind::kBoolean; }
  [[nodiscard]] bool is_text() const { return node_->kind == Kind::kText; }
  [[nodiscard]] bool is_list() const { return node_->kind == Kind::kList; }
  [[nodiscard]] bool is_object() const { return node_->kind == Kind::kObject; }

  // Requires an object with no other fields than these.
  void allow(std::span<const std::string_view> keys) const;
  void allow(Keys keys) const { allow(std::span(keys)); }
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  // The same, for formats in which null means absent.
  [[nodiscard]] std::optional<JsonValue> given(std::string_view key) const;
  [[nodiscard]] JsonValue operator[](std::string_view key) const;
  [[nodiscard]] JsonItems fields() const;
  // Of one of those fields.
  [[nodiscard]] std::string_view key() const;

  [[nodiscard]] JsonItems items(std::size_t least = 0, std::size_t most = -1) const;
  // Of the list under `key`; none if it is absent or null.
  [[nodiscard]] JsonItems items_of(std::string_view key, std::size_t most = -1) const;
  // As the only item of a list.
  [[nodiscard]] JsonItems alone() const;
  // For a list of strings or numbers.
  void require_distinct_items() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string_view view() const;
  [[nodiscard]] std::string_view filled_view() const;
  [[nodiscard]] std::string text() const { return std::string(view()); }
  // The place of the text among the names.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const;
  [[nodiscard]] double number() const;
  // These refuse 8.0, unless the document allows it.
  [[nodiscard]] std::int64_t integer(std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                                     std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  [[nodiscard]] std::uint64_t natural() const;
  // As JSON spells it, for anything but a list or an object.
  [[nodiscard]] std::string spelling() const;

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void expected(const std::string& what) const;
  void require(bool holds, const char* cause) const {
    if (!holds) fail(cause);
  }

 private:
  friend class JsonItems;
  using Kind = JsonNode::Kind;

  [[nodiscard]] JsonItems members() const;
  [[nodiscard]] std::optional<std::int64_t> whole_value() const;
  [[nodiscard]] std::string path() const;

  const JsonDocument* document_ = nullptr;
  const JsonNode* node_ = nullptr;
};

// The members of a list or an object.
class JsonItems {
 public:
  class Iterator {
   public:
    using value_type = JsonValue;
    using difference_type = std::ptrdiff_t;

    JsonValue operator*() const { return value; }
    Iterator& operator++() {
      value.node_ = value.node_->next_sibling();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;

    JsonValue value;
  };

  JsonItems() = default;
  // The `size` siblings from `first` up to the end of `owner`.
  JsonItems(JsonValue owner, const JsonNode* first, std::size_t size) : begin_{owner}, end_{owner}, size_(size) {
    begin_.value.node_ = first;
    ++end_;
  }

  [[nodiscard]] Iterator begin() const { return begin_; }
  [[nodiscard]] Iterator end() const { return end_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  // Takes time linear in the index.
  [[nodiscard]] JsonValue operator[](std::size_t index) const {
    return *std::ranges::next(begin_, static_cast<std::ptrdiff_t>(index));
  }

 private:
  Iterator begin_;
  Iterator end_;
  std::size_t size_ = 0;
};

class JsonDocument {
 public:
  // Allows comments. Refuses a repeated key, of which one would be lost.
  JsonDocument(std::string_view text, std::string name);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  [[nodiscard]] JsonValue root() const { return {*this, tree_.nodes[0]}; }
  [[nodiscard]] const std::string& name() const { return name_; }
  void allow_whole_floats() { whole_floats_ = true; }

 private:
  friend class JsonValue;

  std::string name_;
  JsonTree tree_;
  bool whole_floats_ = false;
};

inline JsonItems JsonValue::members() const { return {*this, node_ + 1, node_->members.count}; }
inline JsonItems JsonValue::alone() const { return {*this, node_, 1}; }
inline std::string_view JsonValue::key() const { return document_->tree_.keys[node_->key]; }

inline JsonItems JsonValue::fields() const {
  if (!is_object()) expected("an object");
  return members();
}

// Inline, so that comparing with a literal key takes an instruction or two.
inline std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const JsonValue field : fields()) {
    if (field.key() == key) return field;
  }
  return std::nullopt;
}

inline std::optional<JsonValue> JsonValue::given(std::string_view key) const {
  const std::optional<JsonValue> value = find(key);
  return value && value->is_null() ? std::nullopt : value;
}

}  // namespace snugfit
