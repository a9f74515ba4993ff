#include "io/json/json_tree.h"

#include <nlohmann/json.hpp>
#include <unordered_map>
#include <utility>

#include "io/file_error.h"
#include "io/json/json_text.h"
#include "io/text/text.h"

namespace snugfit {
namespace {

using Kind = JsonNode::Kind;

// `read` ends with the byte that the parser refused.
bool ends_in_trailing_comma(std::string_view read) {
  if (!read.ends_with(']') && !read.ends_with('}')) return false;
  read.remove_suffix(1);
  return read.substr(0, read.find_last_not_of(kWhiteSpace) + 1).ends_with(',');
}

// The parser's callbacks.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, const std::string& file) : text_(text), file_(file) {
    tree.nodes.reserve(text.size() / 8);  // pages that stay unused cost nothing, unlike growing
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.kind = Kind::kBoolean, .boolean = value}); }
  bool number_integer(std::int64_t value) { return add({.kind = Kind::kInteger, .integer = value}); }
  bool number_unsigned(std::uint64_t value) {
    if (std::in_range<std::int64_t>(value)) return number_integer(static_cast<std::int64_t>(value));
    return add({.kind = Kind::kLargeInteger, .large_integer = value});
  }
  bool number_float(double value, const std::string& /*text*/) { return add({.kind = Kind::kFloat, .number = value}); }
  bool string(std::string& value) {
    const auto begin = static_cast<std::uint32_t>(tree.texts.size());
    tree.texts += value;
    return add({.kind = Kind::kText, .text = {begin, static_cast<std::uint32_t>(value.size())}});
  }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return open(Kind::kList); }
  bool start_object(std::size_t /*size*/) { return open(Kind::kObject); }

  bool end_array() {
    tree.nodes[open_.back()].members.nodes = static_cast<std::uint32_t>(tree.nodes.size() - open_.back() - 1);
    open_.pop_back();
    return true;
  }

  bool end_object() {
    const std::size_t object = open_.back();
    const JsonNode* field = &tree.nodes[object] + 1;
    for (std::uint32_t left = tree.nodes[object].members.count; left > 0; --left, field = field->next_sibling()) {
      const bool repeats = std::exchange(uses_[field->key].last_object, object) == object;
      if (repeats && tree.repeated_field == 0) tree.repeated_field = field - tree.nodes.data();
    }
    return end_array();
  }

  // Keys mostly come in the same order each time, which spares hashing them.
  bool key(std::string& name) {
    if (uses_.empty() || tree.keys[uses_[key_].follower] != name) {
      const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<std::uint32_t>(tree.keys.size()));
      if (is_new) {
        tree.keys.push_back(name);
        uses_.emplace_back();
      }
      uses_[key_].follower = entry->second;
    }
    key_ = uses_[key_].follower;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const nlohmann::json::exception& error) {
    constexpr std::size_t kLongest = 300;
    const std::string_view what = error.what();
    const bool comma = position <= text_.size() && ends_in_trailing_comma(text_.substr(0, position));
    throw FileError(file_, "not valid JSON:" + valid_utf8(what.substr(what.find(' '), kLongest)) +
                               (comma ? " (JSON allows no comma after the last item)" : ""));
  }

  JsonTree tree;

 private:
  struct KeyUse {
    std::uint32_t follower = 0;  // the key that came after it last time
    std::size_t last_object = -1;
  };

  bool add(JsonNode node) {
    if (!open_.empty()) ++tree.nodes[open_.back()].members.count;
    node.key = key_;
    tree.nodes.push_back(node);
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == kMaxJsonDepth) {
      throw FileError(file_, "the JSON is nested more than " + std::to_string(kMaxJsonDepth) + " deep");
    }
    add({.kind = kind, .members = {}});
    open_.push_back(tree.nodes.size() - 1);
    return true;
  }

  std::string_view text_;
  const std::string& file_;
  std::vector<std::size_t> open_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<KeyUse> uses_;
  std::uint32_t key_ = 0;
};

}  // namespace

JsonTree parse_json(std::string_view text, const std::string& file) {
  if (text.size() > kMaxJsonBytes) throw_too_large(file, kMaxJsonBytes);
  if (text.find('\0') != std::string_view::npos) throw FileError(file, kNotText);
  if (without_byte_order_mark(text).find_first_not_of(kWhiteSpace) == std::string_view::npos) {
    throw FileError(file, "the file is empty");
  }
  TreeBuilder builder(text, file);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  return std::move(builder.tree);
}

}  // namespace snugfit
