// Steps through a protobuf message where it lies. A parser would copy every field, and a model is nearly all weights.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace snugfit::wire {

class Malformed : public std::runtime_error {
 public:
  Malformed() : std::runtime_error("a malformed protobuf message") {}
};

// A tag is a field's number and its encoding. To protobuf, a known number in another encoding is an unknown field.
using Tag = std::uint64_t;
constexpr Tag number_tag(Tag field) { return field << 3U; }
constexpr Tag bytes_tag(Tag field) { return (field << 3U) | 2U; }

inline std::uint64_t take_number(std::string_view& rest) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  throw Malformed();
}

inline void append_number(std::string& message, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) message += static_cast<char>(number | 0x80U);
  message += static_cast<char>(number);
}

inline void append_field(std::string& message, Tag tag, std::string_view bytes) {
  append_number(message, tag);
  append_number(message, bytes.size());
  message += bytes;
}

// Use as `for (Field field(message); field.next();)`.
class Field {
 public:
  explicit Field(std::string_view message) : rest_(message) {}

  bool next() {
    if (rest_.empty()) return false;
    record = rest_;
    tag = take_number(rest_);
    if (tag < number_tag(1)) throw Malformed();
    switch (tag & 7U) {
      case 0:
        number = take_number(rest_);
        break;
      case 1:
        take_bytes(8);
        break;
      case 2:
        take_bytes(take_number(rest_));
        break;
      case 5:
        take_bytes(4);
        break;
      default:
        throw Malformed();
    }
    record.remove_suffix(rest_.size());
    return true;
  }

  Tag tag = 0;
  std::uint64_t number = 0;
  std::string_view bytes;
  std::string_view record;  // the whole field, with its tag

 private:
  void take_bytes(std::uint64_t count) {
    if (count > rest_.size()) throw Malformed();
    bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
  }

  std::string_view rest_;
};

// Of a field that is not repeated, the last value counts.
inline std::string_view bytes_of(std::string_view message, Tag tag) {
  std::string_view found;
  for (Field field(message); field.next();) {
    if (field.tag == tag) found = field.bytes;
  }
  return found;
}

}  // namespace snugfit::wire
