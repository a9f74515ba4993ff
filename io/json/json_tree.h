// Parsed JSON in one array, at 16 bytes per value. The library's own tree takes six times the memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace snugfit {

inline constexpr std::size_t kMaxJsonBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxJsonDepth = 32;

// A list or an object is followed by all that it holds.
struct JsonNode {
  enum class Kind : std::uint8_t { kNull, kBoolean, kInteger, kLargeInteger, kFloat, kText, kList, kObject };
  struct Text {
    std::uint32_t begin;  // in JsonTree::texts
    std::uint32_t size;
  };
  struct Members {
    std::uint32_t count;
    std::uint32_t nodes;  // at any depth
  };

  Kind kind = Kind::kNull;
  std::uint32_t key = 0;  // in JsonTree::keys, for a member of an object
  union {
    bool boolean;
    std::int64_t integer = 0;
    std::uint64_t large_integer;  // 2^63 or more
    double number;
    Text text;
    Members members;
  };

  [[nodiscard]] const JsonNode* next_sibling() const { return this + 1 + (kind >= Kind::kList ? members.nodes : 0); }
};

struct JsonTree {
  std::vector<JsonNode> nodes;
  std::vector<std::string> keys;  // each once
  std::string texts;
  std::size_t repeated_field = 0;  // the first node found whose object has its key twice; 0 if there is none
};

// Allows comments and a byte-order mark. Throws FileError, naming `file`.
[[nodiscard]] JsonTree parse_json(std::string_view text, const std::string& file);

}  // namespace snugfit
