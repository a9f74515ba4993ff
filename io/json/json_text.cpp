#include "io/json/json_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/text/text.h"

namespace snugfit {

std::string json_string(std::string_view text) {
  if (is_plain_ascii(text)) return '"' + std::string(text) + '"';
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw std::invalid_argument("the name " + excerpt(text) + " is not UTF-8, as JSON requires");
  }
}

std::string valid_utf8(std::string_view text) {
  using nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

std::string json_decimal(double number) { return fmt::format("{}", number); }

}  // namespace snugfit
