// libFuzzer's own mutations nearly always break JSON's syntax. These keep it, so that inputs reach the readers behind.
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/util/integer_math.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer defines it.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace snugfit::fuzz {
namespace {

constexpr std::string_view kNumberLetters = "-0123456789";
constexpr std::string_view kWordLetters = "abcdefghijklmnopqrstuvwxyz_";

constexpr std::array kOddNames{"", " a", "a,b", "a\\\"", "a\\r\\n", "a\\u0000", "\u00E9", "Total", "#5", "0"};

struct Piece {
  std::size_t begin = 0;
  std::size_t size = 0;
};

Piece run_of(std::string_view letters, std::string_view text, Random& random) {
  const std::size_t inside = text.find_first_of(letters, random.below(text.size()));
  if (inside == std::string_view::npos) return {};
  const std::size_t begin = text.find_last_not_of(letters, inside) + 1;
  return {begin, text.substr(begin, text.find_first_not_of(letters, inside) - begin).size()};
}

// A list, an object or a field.
Piece member_of(std::string_view text, Random& random) {
  const std::size_t begin = text.find_first_of(",[{", random.below(text.size())) + 1;
  std::size_t end = begin;
  for (int depth = 0; end < text.size(); ++end) {
    if (text[end] == '[' || text[end] == '{') ++depth;
    if (text[end] == ']' || text[end] == '}') --depth;
    if (depth < 0 || (depth == 0 && text[end] == ',')) break;
  }
  return {begin, end - begin};
}

std::int64_t number_near_an_edge(Random& random) {
  constexpr std::array<std::uint64_t, 8> kEdges{0, 0, 4, 8, 1ULL << 32, 1ULL << 60, 1ULL << 61, 1ULL << 63};
  return static_cast<std::int64_t>(kEdges[random.below(kEdges.size())] + random.below(5) - 2);
}

void mutate(std::string& text, Random& random) {
  const auto copy_of = [&text](Piece piece) { return text.substr(piece.begin, piece.size); };
  const auto replace = [&text](Piece piece, const std::string& with) { text.replace(piece.begin, piece.size, with); };
  const Piece member = member_of(text, random);
  switch (random.below(9)) {
    case 0:
      return replace(run_of(kWordLetters, text, random), copy_of(run_of(kWordLetters, text, random)));
    case 1:
      return replace(member, copy_of(member_of(text, random)));
    case 2:
      return replace(member, copy_of(member) + "," + copy_of(member));
    case 3:
      return replace({member.begin, member.size + 1}, "");
    case 4:
      return replace(run_of(kNumberLetters, text, random), copy_of(run_of(kNumberLetters, text, random)));
    case 5:
      return replace(member, "");
    case 6:
      return replace(run_of(kWordLetters, text, random), kOddNames[random.below(kOddNames.size())]);
    default:
      return replace(run_of(kNumberLetters, text, random), std::to_string(number_near_an_edge(random)));
  }
}

}  // namespace
}  // namespace snugfit::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  snugfit::Random random(seed);
  if (size == 0 || random.below(4) == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(reinterpret_cast<const char*>(data), size);
  snugfit::fuzz::mutate(text, random);
  return text.copy(reinterpret_cast<char*>(data), most);
}
