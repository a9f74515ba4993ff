// Writes JSON as it goes, with no tree in memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "io/json/json_text.h"
#include "io/text/text_writer.h"

namespace snugfit {

// Objects and lists stay on one line, but the tall ones have a line for each member. `fill` writes the members.
class JsonWriter {
 public:
  enum class Style { kPacked, kSpaced };

  explicit JsonWriter(Sink& sink, Style style = Style::kSpaced)
      : out_(sink), usual_(style == Style::kSpaced ? Separator::kSpace : Separator::kNone) {}

  void object(const std::invocable auto& fill) { enclose('{', '}', usual_, fill); }
  void list(const std::invocable auto& fill) { enclose('[', ']', usual_, fill); }
  void tall_object(const std::invocable auto& fill) { enclose('{', '}', Separator::kLine, fill); }
  void tall_list(const std::invocable auto& fill) { enclose('[', ']', Separator::kLine, fill); }
  // With a space after each comma, even in the packed style.
  void spaced_list(const std::invocable auto& fill) { enclose('[', ']', Separator::kSpace, fill); }

  // Lists of what `write` makes of each entry.
  void list(const auto& entries, const auto& write) { list(each(entries, write)); }
  void tall_list(const auto& entries, const auto& write) { tall_list(each(entries, write)); }
  void spaced_list(const auto& entries, const auto& write) { spaced_list(each(entries, write)); }

  void tuple(const auto&... items) {
    list([&] { (value(items), ...); });
  }
  void values(const auto& items) {
    list(items, [this](const auto& item) { this->value(item); });
  }

  JsonWriter& key(std::string_view name) {
    value(name);
    out_ << ':';
    if (usual_ == Separator::kSpace) out_ << ' ';
    after_key_ = true;
    return *this;
  }
  void field(std::string_view name, const auto& item) { key(name).value(item); }
  // Writes 0.0005 where field() writes the shorter 5e-04.
  void decimal_field(std::string_view name, std::optional<double> number) {
    key(name).spelled(number ? json_decimal(*number) : "null");
  }

  // Throws std::invalid_argument if the text is not UTF-8.
  void value(std::string_view text) {
    if (is_plain_ascii(text)) {
      next() << '"' << text << '"';
    } else {
      next() << json_string(text);
    }
  }
  void value(std::same_as<bool> auto truth) { next() << (truth ? "true" : "false"); }
  template <class Number>
  requires((std::integral<Number> && !std::same_as<Number, bool>) ||
           std::floating_point<Number>) void value(Number number) {
    next() << number;
  }
  void value(std::nullopt_t /*null*/) { next() << "null"; }
  template <class Value>
  void value(const std::optional<Value>& item) {
    item ? value(*item) : value(std::nullopt);
  }
  template <class Value>
  void value(const std::vector<Value>& items) {
    values(items);
  }

  // A value, or an object's members, that is JSON already.
  void spelled(std::string_view json) { next() << json; }

  // Sends what is left to the sink.
  void flush() { out_.flush(); }
  // Ends the line first.
  void finish() { (out_ << '\n').flush(); }

 private:
  enum class Separator { kNone, kSpace, kLine };  // after a comma

  static auto each(const auto& entries, const auto& write) {
    return [&] {
      for (const auto& entry : entries) write(entry);
    };
  }

  void enclose(char open, char close, Separator separator, const auto& fill) {
    const bool tall = separator == Separator::kLine;
    next() << open;
    const Separator outer = std::exchange(separator_, separator);
    first_ = true;
    depth_ += tall ? 1 : 0;
    fill();
    depth_ -= tall ? 1 : 0;
    if (tall && !first_) start_line();
    out_ << close;
    separator_ = outer;
    first_ = false;
  }

  // Writes what goes before a key or a value.
  TextWriter& next() {
    if (std::exchange(after_key_, false)) return out_;
    if (!first_) out_ << ',';
    if (separator_ == Separator::kLine) {
      start_line();
    } else if (!first_ && separator_ == Separator::kSpace) {
      out_ << ' ';
    }
    first_ = false;
    return out_;
  }

  void start_line() {
    out_ << '\n';
    for (int level = 0; level < depth_; ++level) out_ << "  ";
  }

  TextWriter out_;
  Separator usual_;
  Separator separator_ = Separator::kNone;
  bool first_ = true;
  bool after_key_ = false;
  int depth_ = 0;
};

// One object on one line, with no spaces. `fill` is given the writer.
[[nodiscard]] std::string packed_json_object(const auto& fill) {
  StringSink sink;
  JsonWriter json(sink, JsonWriter::Style::kPacked);
  json.object([&] { fill(json); });
  json.finish();
  return std::move(sink.text);
}

}  // namespace snugfit
