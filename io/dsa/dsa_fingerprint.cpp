#include "io/dsa/dsa_fingerprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "io/json/json_writer.h"

namespace snugfit {
namespace {

struct Fnv1a final : Sink {
  void write(std::string_view bytes) override {
    std::uint64_t next = hash;  // a member might alias the bytes, and could not stay in a register
    for (const char byte : bytes) next = (next ^ static_cast<unsigned char>(byte)) * 1099511628211U;
    hash = next;
  }

  std::uint64_t hash = 14695981039346656037U;
};

class CanonicalWriter {
 public:
  explicit CanonicalWriter(Sink& sink) : json_(sink) {}

  void write_document(JsonValue root) {
    const JsonDocument nothing("{}", "");
    if (!root.find("metadata")) fields_.emplace_back("metadata", nothing.root());
    write_object(root, 0);
    json_.finish();
  }

 private:
  using Field = std::pair<std::string_view, JsonValue>;

  static bool is_dropped(JsonValue field) {
    return field.is_list() && field.items().empty() && (field.key() == "relaxed_features" || field.key() == "reasons");
  }

  // Its fields go in `fields_` from `first` on.
  void write_object(JsonValue object, std::size_t first) {
    for (const JsonValue field : object.fields()) {
      if (!is_dropped(field)) fields_.emplace_back(field.key(), field);
    }
    std::ranges::sort(std::span(fields_).subspan(first), {}, &Field::first);
    json_.tall_object([&] {
      for (std::size_t at = first; at < fields_.size(); ++at) {
        json_.key(fields_[at].first);
        write(fields_[at].second);
      }
    });
    fields_.resize(first);
  }

  void write(JsonValue value) {
    if (value.is_object()) {
      write_object(value, fields_.size());
    } else if (value.is_list()) {
      json_.tall_list(value.items(), [this](JsonValue item) { write(item); });
    } else if (value.is_text()) {
      json_.value(value.view());
    } else {
      json_.spelled(value.spelling());
    }
  }

  JsonWriter json_;
  std::vector<Field> fields_;  // of the objects that are open
};

}  // namespace

void write_dsa_canonical(JsonValue root, Sink& sink) { CanonicalWriter(sink).write_document(root); }

std::string dsa_fingerprint(JsonValue root) {
  Fnv1a sink;
  write_dsa_canonical(root, sink);
  return fmt::format("{:016x}", sink.hash);
}

}  // namespace snugfit
