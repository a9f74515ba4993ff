// The plot of waste against time. Both axes are logarithmic, except that waste can reach zero.
#include <algorithm>
#include <cmath>

#include "io/text/text.h"
#include "tools/compare/cells.h"
#include "tools/compare/comparison.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

constexpr int kWidth = 860;
constexpr double kLeft = 70;
constexpr double kRight = 650;
constexpr double kTop = 64;
constexpr double kBottom = 400;
constexpr double kLeastWaste = 1e-4;  // where the scale turns from linear to logarithmic

constexpr std::array<std::string_view, 9> kColours{"#7a8691", "#b54708", "#067647", "#c11574", "#0e9384",
                                                   "#6941c6", "#ca8504", "#d92d20", "#344054"};
constexpr std::string_view kOwnColour = "#1570ef";
// Drawn about the origin, so that colour is not all that tells the algorithms apart.
constexpr std::array<std::string_view, 4> kMarkers{"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "m-4.5-4.5h9v9h-9z",
                                                   "m0-6l6 10.5h-12z", "m0-6l6 6l-6 6l-6-6z"};

struct Series {
  std::string algorithm;
  std::vector<std::pair<double, double>> points{};  // seconds and waste
};

double height_of(double waste) { return std::log10(1 + std::max(0.0, waste) / kLeastWaste); }

class Axes {
 public:
  explicit Axes(std::span<const Series> all) {
    double least = 1e9;
    double most = 0;
    for (const Series& series : all) {
      for (const auto& [seconds, waste] : series.points) {
        least = std::min(least, seconds);
        most = std::max(most, seconds);
        lowest_ = std::min(lowest_, height_of(waste / 1.7));
        highest_ = std::max(highest_, height_of(std::max(1.7 * waste, 10 * kLeastWaste)));
      }
    }
    if (all.empty()) {
      least = most = highest_ = 1;
      lowest_ = 0;
    }
    first_power_ = static_cast<int>(std::floor(std::log10(least)));
    last_power_ = static_cast<int>(std::floor(std::log10(most))) + 1;
  }

  [[nodiscard]] double x(double seconds) const {
    return kLeft + (kRight - kLeft) * (std::log10(seconds) - first_power_) / (last_power_ - first_power_);
  }
  [[nodiscard]] double y(double waste) const {
    return kBottom - (kBottom - kTop) * (height_of(waste) - lowest_) / (highest_ - lowest_);
  }

  [[nodiscard]] std::string svg() const {
    constexpr std::string_view kGrid = R"(stroke="#e4e8ec")";
    constexpr std::string_view kCentred = R"(fill="#5b6773" text-anchor="middle")";
    std::string text;
    for (int power = first_power_; power <= last_power_; ++power) {
      const double seconds = std::pow(10, power);
      text += svg_line(x(seconds), kTop, x(seconds), kBottom, kGrid);
      text += svg_text(x(seconds), kBottom + 20, short_seconds(seconds), kCentred);
    }
    std::vector<double> wastes{0};
    for (int power = -3; height_of(std::pow(10, power)) <= highest_; ++power) {
      wastes.push_back(std::pow(10, power));
      if (highest_ - lowest_ < 3) wastes.insert(wastes.end(), {2 * wastes.back(), 5 * wastes.back()});
    }
    for (const double waste : wastes) {
      if (height_of(waste) < lowest_ || height_of(waste) > highest_) continue;
      text += svg_line(kLeft, y(waste), kRight, y(waste), kGrid);
      text +=
          svg_text(kLeft - 8, y(waste) + 4, fmt::format("{:g}%", 100 * waste), R"(fill="#5b6773" text-anchor="end")");
    }
    return text + svg_text((kLeft + kRight) / 2, kBottom + 40, "time to a checked plan (geometric mean)", kCentred);
  }

 private:
  int first_power_ = 0;
  int last_power_ = 0;
  double lowest_ = 100;
  double highest_ = 0;
};

}  // namespace

std::string Comparison::plot_svg() const {
  std::vector<Series> all;
  std::vector<std::string> left_out;
  for (const Contender& contender : contenders) {
    if (contender.planned < plannable || !contender.seconds || !contender.mean_waste) {
      left_out.push_back(contender.label());
      continue;
    }
    auto series = std::ranges::find(all, contender.algorithm, &Series::algorithm);
    if (series == all.end()) series = all.insert(series, {contender.algorithm});
    series->points.emplace_back(*contender.seconds, *contender.mean_waste);
  }
  for (Series& series : all) std::ranges::sort(series.points);
  // The legend then reads in the order of the plot.
  std::ranges::stable_sort(all, std::greater(), [](const Series& series) { return series.points.back().second; });

  const Axes axes(all);
  std::string body = svg_text(kLeft, 26, "Waste against time", R"(font-size="16" font-weight="600")");
  body +=
      svg_text(kLeft, 46,
               "Mean of peak / load − 1 over " + counted(plannable, "problem") + ". Lower and further left is better.",
               R"(fill="#5b6773")");
  body += axes.svg();
  double legend_y = kTop - 16;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::string_view colour = all[at].algorithm == kOwnAlgorithm ? kOwnColour : kColours[at % kColours.size()];
    const auto marker = [&](double x, double y) {
      return fmt::format("<path d=\"M{:.1f} {:.1f}{}\" fill=\"{}\" stroke=\"#fff\"/>\n", x, y,
                         kMarkers[at % kMarkers.size()], colour);
    };
    std::string line;
    std::string markers;
    for (const auto& [seconds, waste] : all[at].points) {
      line += fmt::format("{:.1f},{:.1f} ", axes.x(seconds), axes.y(waste));
      markers += marker(axes.x(seconds), axes.y(waste));
    }
    body += fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"/>\n{}", line, colour,
                        markers);
    body += marker(kRight + 30, legend_y += 24);
    body += svg_text(kRight + 44, legend_y + 4, all[at].algorithm, R"(font-size="13")");
  }
  if (!left_out.empty())
    body += svg_text(kRight + 24, legend_y += 36, "Missing a plan or a time:", R"(fill="#5b6773")");
  for (const std::string& label : left_out) body += svg_text(kRight + 24, legend_y += 16, label, R"(fill="#5b6773")");
  return svg_start(kWidth, static_cast<int>(std::max(kBottom + 56, legend_y + 20))) + body + "</svg>\n";
}

}  // namespace snugfit
