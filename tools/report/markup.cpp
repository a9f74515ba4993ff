#include "tools/report/markup.h"

#include <fmt/core.h>

#include "io/json/json_text.h"

namespace snugfit {

std::string xml_text(std::string_view text) {
  constexpr std::string_view kReplacement = "\uFFFD";
  const std::string unicode = valid_utf8(text);
  std::string escaped;
  for (std::size_t at = 0; at < unicode.size(); ++at) {
    const char letter = unicode[at];
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else if (static_cast<unsigned char>(letter) < ' ') {
      escaped += kReplacement;
    } else if (unicode.compare(at, 3, "\uFFFE") == 0 || unicode.compare(at, 3, "\uFFFF") == 0) {
      escaped += kReplacement;
      at += 2;
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string short_bytes(Bytes bytes) {
  const char* unit = "B";
  auto scaled = static_cast<double>(bytes);
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}) {
    if (scaled < 1024) break;
    scaled /= 1024;
    unit = larger;
  }
  return fmt::format("{:.4g} {}", scaled, unit);
}

std::string percent(double ratio) {
  if (ratio == 0) return "0%";
  if (ratio > 0 && ratio < 1e-4) return "<0.01%";
  return fmt::format("{:.{}f}%", ratio * 100, ratio < 1 ? 2 : 0);
}

std::string svg_start(int width, int height) {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="system-ui,Helvetica,Arial,sans-serif" font-size="12" fill="#1f2933">)"
                     R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
                     "\n",
                     width, height);
}

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, xml_text(text));
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view attributes) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
}

}  // namespace snugfit
