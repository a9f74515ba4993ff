#include "tools/minimalloc/tikz.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/metrics/layout.h"

namespace snugfit::minimalloc {
namespace {

constexpr double kWidthCentimetres = 17;
constexpr double kHeightCentimetres = 8.5;

// A line end would close the comment, and TeX would run the rest of the id.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return text;
}

}  // namespace

std::string tikz_document(const Problem& problem, std::span<const Bytes> offsets, std::optional<Bytes> capacity) {
  const Layout layout = layouts_of(problem, offsets, {}, capacity)[0];
  std::string text = "\\documentclass[tikz]{standalone}\n\\begin{document}\n\\begin{tikzpicture}\n";
  if (!layout.holdings.empty()) {
    const Time start = std::ranges::min(problem.lower);
    const double span = duration_of(start, std::ranges::max(problem.upper));
    const auto point = [&](Time time, Bytes address) {
      return fmt::format("({:.5f},{:.5f})", kWidthCentimetres * duration_of(start, time) / span,
                         kHeightCentimetres * static_cast<double>(address) / static_cast<double>(layout.arena()));
    };
    for (const Holding& held : layout.holdings) {
      text += fmt::format("\\filldraw[fill=black!20,draw=black!70] {} rectangle {}; % ID = {}\n",
                          point(held.lower, held.low), point(held.upper, held.high),
                          on_one_line(problem.name_of(held.buffer)));
    }
  }
  return text + fmt::format("\\draw[thick] (0,0) rectangle ({},{});\n\\end{{tikzpicture}}\n\\end{{document}}\n",
                            kWidthCentimetres, kHeightCentimetres);
}

}  // namespace snugfit::minimalloc
