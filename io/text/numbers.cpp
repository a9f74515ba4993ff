#include "io/text/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <string>
#include <utility>

namespace snugfit {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr const char* kNotWhole = "is not a whole number; write digits only";
constexpr const char* kTooLarge = "does not fit in 64 bits";

// Removes and returns the start of `text` that is made of `letters`.
std::string_view take(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

// `digits` holds nothing else, so the only failure is overflow, which is blamed on `text`.
std::int64_t value_of(std::string_view digits, std::string_view text, int base = 10) {
  std::int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ec != std::errc()) {
    throw BadValue(text, kTooLarge);
  }
  return value;
}

// What follows an integer's digits must be a fraction of zero that nobody could have meant otherwise.
void require_zero_fraction(std::string_view text, std::int64_t whole, std::string_view tail) {
  const bool has_mark = tail[0] == '.' || tail[0] == ',';
  const std::string_view fraction = tail.substr(1);
  const bool may_be_thousands =
      whole >= 1 && whole <= 999 && fraction.substr(0, fraction.find_first_of(".,")).size() == 3;
  if (has_mark && may_be_thousands && made_of(fraction, "0123456789.,")) {
    throw BadValue(text, "could have a decimal mark or a thousands separator; write digits only");
  }
  if (!has_mark || !made_of(fraction, "0")) throw BadValue(text, kNotWhole);
}

// Accepted only where every digit of the integer is spelled out: 1.024e3, but not 1.07E+09.
std::int64_t scientific_value(std::string_view text, std::string_view whole, std::string_view tail) {
  const std::string_view fraction = take_prefix(tail, ".") || take_prefix(tail, ",") ? take(tail, kDigits) : "";
  if (!take_prefix(tail, "e")) throw BadValue(text, "is not a number");
  take_prefix(tail, "+");
  if (!made_of(tail, kDigits)) throw BadValue(text, kNotWhole);
  const auto exponent = static_cast<std::size_t>(value_of(tail, text));
  if (exponent > fraction.size()) {
    throw BadValue(text, "is in scientific notation, which may have lost digits; write the number in full");
  }
  if (fraction.find_first_not_of('0', exponent) != std::string_view::npos) throw BadValue(text, kNotWhole);
  return value_of(std::string(whole).append(fraction.substr(0, exponent)), text);
}

// An integer that some program wrote as a floating-point number. `tail` follows its first digits.
std::int64_t float_spelled_value(std::string_view text, std::string_view whole, std::string_view tail) {
  const bool scientific = tail.find('e') != std::string_view::npos && made_of(tail, "0123456789.,e+-");
  const std::int64_t value = scientific ? scientific_value(text, whole, tail) : value_of(whole, text);
  if (!scientific) require_zero_fraction(text, value, tail);
  if (value >= std::int64_t{1} << std::numeric_limits<double>::digits) {
    throw BadValue(text, "is too large to have stayed exact as a floating-point number; write digits only");
  }
  return value;
}

std::int64_t parse_decorated_integer(std::string_view text) {
  const std::string lowered = lower_case(trim(text));
  std::string_view rest = lowered;
  const bool negative = take_prefix(rest, "-");
  if (!negative) take_prefix(rest, "+");
  const bool hexadecimal = take_prefix(rest, "0x");
  const std::string_view digits = take(rest, hexadecimal ? "0123456789abcdef" : kDigits);
  if (digits.empty() || (hexadecimal && !rest.empty())) throw BadValue(text, "is not a number");
  const std::int64_t magnitude =
      rest.empty() ? value_of(digits, text, hexadecimal ? 16 : 10) : float_spelled_value(text, digits, rest);
  return negative ? -magnitude : magnitude;
}

std::optional<Bytes> bytes_per_unit(std::string_view unit) {
  const std::size_t prefix = std::string_view("kmgtp").find(unit[0]);
  if (prefix == std::string_view::npos) return unit == "b" ? std::optional<Bytes>(1) : std::nullopt;
  unit.remove_prefix(1);
  if (!unit.empty() && unit != "i" && unit != "ib" && unit != "b") return std::nullopt;
  Bytes bytes = 1;
  for (std::size_t power = 0; power <= prefix; ++power) bytes *= unit == "b" ? 1000 : 1024;
  return bytes;
}

struct ByteCount {
  Bytes whole = 0;
  bool has_fraction = false;
};

ByteCount count_bytes(std::string_view text) {
  const std::string lowered = lower_case(trim(text));
  std::string_view rest = lowered;
  const std::string_view whole = take(rest, kDigits);
  const std::string_view fraction = take_prefix(rest, ".") ? take(rest, kDigits) : "";
  if (!whole.empty() && (rest.empty() || lowered.starts_with("0x"))) return {parse_integer(text)};

  const std::optional<Bytes> unit = rest.empty() ? std::nullopt : bytes_per_unit(trim(rest));
  if (!unit || (whole.empty() && fraction.empty())) {
    throw BadValue(text, "is not a number of bytes, such as 4096, 64k, 1.5MiB or 2GB");
  }
  // Long multiplication from the last digit keeps the fraction exact, where a double would not.
  Bytes part = 0;
  bool has_fraction = false;
  for (std::size_t at = fraction.size(); at > 0; --at) {
    part += (fraction[at - 1] - '0') * *unit;
    has_fraction |= part % 10 != 0;
    part /= 10;
  }
  const Bytes units = whole.empty() ? 0 : value_of(whole, text);
  if (units > (std::numeric_limits<Bytes>::max() - part) / *unit) throw BadValue(text, kTooLarge);
  return {units * *unit + part, has_fraction};
}

std::optional<double> seconds_per_unit(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 8> kUnits{
      {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}}};
  for (const auto& [name, seconds] : kUnits) {
    if (unit == name) return seconds;
  }
  return std::nullopt;
}

}  // namespace

std::int64_t parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  return parse_decorated_integer(text);
}

Bytes parse_bytes(std::string_view text) {
  const auto [whole, has_fraction] = count_bytes(text);
  if (has_fraction) {
    throw BadValue(text, "is not a whole number of bytes, but a little over " + std::to_string(whole));
  }
  return whole;
}

Bytes parse_capacity(std::string_view text) { return count_bytes(text).whole; }

std::chrono::duration<double> parse_duration(std::string_view text) {
  const std::string lowered = lower_case(trim(text));
  if (lowered == "inf") return kLongestDuration;
  std::string_view rest = lowered;
  double seconds = 0;
  do {
    const std::string_view number = take(rest, "0123456789.");
    const std::string_view unit = trim(take(rest, "abcdefghijklmnopqrstuvwxyz "));
    const std::optional<double> scale = seconds_per_unit(number == lowered ? "s" : unit);
    double count = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), count);
    if (!scale || error != std::errc() || end != number.data() + number.size()) {
      throw BadValue(text, "is not a duration, such as 10s, 500ms or 1h30m");
    }
    seconds += count * *scale;
  } while (!rest.empty());
  return std::min(std::chrono::duration<double>(seconds), kLongestDuration);
}

}  // namespace snugfit
