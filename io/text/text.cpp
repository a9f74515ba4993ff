#include "io/text/text.h"

#include <algorithm>

namespace snugfit {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string shortened(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::size_t length = std::min(kLongest, text.find('\0'));
  if (text.size() <= length) return std::string(text);
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // never cut inside a UTF-8 character
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace snugfit
