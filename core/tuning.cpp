// Reads the table's settings in a tuning build. That happens before main(), where nothing could catch an exception.
#include "core/tuning.h"

#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace snugfit::tuning {
namespace {

bool listing() { return std::getenv("SNUGFIT_LIST_TUNING") != nullptr; }

// kDfsNoise becomes SNUGFIT_DFS_NOISE.
std::string variable_of(std::string_view constant) {
  std::string variable = "SNUGFIT";
  for (const char letter : constant.substr(1)) {
    const bool starts_word = letter < 'a';
    if (starts_word) variable += '_';
    variable += starts_word ? letter : static_cast<char>(letter - 'a' + 'A');
  }
  return variable;
}

}  // namespace

Long read_setting(const char* constant, Long fallback, Long low, Long high, const char* meaning) {
  const std::string variable = variable_of(constant);
  Long value = fallback;
  if (const char* const setting = std::getenv(variable.c_str())) {
    const char* const end = setting + std::string_view(setting).size();
    const auto [stop, error] = std::from_chars(setting, end, value);
    if (error != std::errc() || stop != end || value < low || value > high) {
      std::fprintf(stderr, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"\n", variable.c_str(),
                   low, high, setting);
      std::exit(2);
    }
  }
  if (listing())
    std::printf("%s=%" PRId64 "  # %" PRId64 " to %" PRId64 ": %s\n", variable.c_str(), value, low, high, meaning);
  return value;
}

bool finish_reading() {
  if (listing()) std::exit(0);
  return true;
}

}  // namespace snugfit::tuning
