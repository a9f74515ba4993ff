// The report as a still picture: for each pool, the buffers over time and address, and the load under them.
#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "tools/report/markup.h"
#include "tools/report/report.h"

namespace snugfit {
namespace {

constexpr int kWidth = 1000;
constexpr int kLeft = 76;
constexpr int kPlotWidth = kWidth - kLeft - 20;
constexpr int kLoadHeight = 80;
constexpr int kLine = 18;
constexpr double kLetterWidth = 6.6;
// The rest are merged pixel by pixel, which bounds the size of the file.
constexpr std::size_t kMostRectangles = 4000;

constexpr std::string_view kMuted = R"(fill="#5b6773")";
constexpr std::string_view kAxisLabel = R"(fill="#5b6773" font-size="11" text-anchor="end")";

std::string shortened(const std::string& text, std::size_t letters) {
  if (text.size() <= letters) return text;
  while (letters > 0 && (static_cast<unsigned char>(text[letters]) & 0xC0) == 0x80) --letters;
  return text.substr(0, letters) + "…";
}

// Where a pool's addresses lie in the picture.
struct Panel {
  double top = 0;
  int height = 0;
  double highest = 1;

  [[nodiscard]] double y_of(Bytes address) const { return top + height * (1 - static_cast<double>(address) / highest); }
};

struct Box {
  double x, y, width, height;
};

class Picture {
 public:
  explicit Picture(const Report& report) : report_(report) {}

  std::string draw() {
    body_ += svg_text(kLeft, y_ += 28, shortened(report_.title, 80) + ": " + report_.verdict,
                      R"(font-size="16" font-weight="600")");
    for (const Finding& finding : report_.findings) {
      body_ += svg_text(kLeft, y_ += kLine, shortened(finding.text, 140), R"(fill="#b42318")");
    }
    for (PoolIndex pool = 0; pool < report_.problem.pool_count(); ++pool) {
      if (report_.layouts.size() == 1 || !report_.layouts[pool].holdings.empty()) draw_pool(pool);
    }
    return svg_start(kWidth, static_cast<int>(y_) + 12) + body_ + "</svg>\n";
  }

 private:
  [[nodiscard]] double x_of(Time time) const {
    const std::vector<Time>& times = report_.times;
    const double share = report_.even_steps
                             ? static_cast<double>(report_.rank_of(time)) / static_cast<double>(times.size() - 1)
                             : duration_of(times.front(), time) / duration_of(times.front(), times.back());
    return kLeft + kPlotWidth * share;
  }

  [[nodiscard]] std::string caption_of(PoolIndex pool) const {
    const Layout& layout = report_.layouts[pool];
    const Bytes load = report_.fragmentation[pool].load;
    const std::string& name = report_.problem.pool(pool).name;
    std::string caption = (name.empty() ? "" : shortened(name, 40) + " · ") + "load " + short_bytes(load);
    if (report_.placed) caption += " · peak " + short_bytes(layout.peak);
    if (const auto waste = waste_of(layout.peak, load); waste && report_.placed)
      caption += " · waste " + percent(*waste);
    if (layout.capacity) caption += " · capacity " + short_bytes(*layout.capacity);
    return caption;
  }

  void draw_pool(PoolIndex pool) {
    const Layout& layout = report_.layouts[pool];
    const Fragmentation& measured = report_.fragmentation[pool];
    body_ += svg_text(kLeft, y_ += 24, caption_of(pool), kMuted);
    // A capacity far above the peak would flatten the plan.
    Bytes highest = std::max<Bytes>(1, report_.placed ? layout.peak : measured.load);
    if (layout.capacity && *layout.capacity / 2 <= highest) highest = std::max(highest, *layout.capacity);
    const auto add_panel = [&](int height) {
      const Panel panel{y_ + 12, height, 1.02 * static_cast<double>(highest)};
      y_ = panel.top + height;
      body_ += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"#f4f6f8\"/>\n", kLeft, panel.top,
                           kPlotWidth, height);
      return panel;
    };
    if (report_.placed) {
      const Panel map = add_panel(report_.layouts.size() == 1 ? 380 : 200);
      draw_buffers(layout, map);
      draw_marks(layout, measured, map);
    }
    const Panel load = add_panel(report_.placed ? kLoadHeight : 2 * kLoadHeight);
    draw_load(measured.timeline, load);
    draw_marks(layout, measured, load);
    body_ += svg_text(kLeft + 6, load.top + load.height - 6, "live bytes", R"(font-size="11")");
    y_ += 16;
    body_ += svg_text(kLeft, y_, std::to_string(report_.times.front()), kMuted);
    body_ += svg_text(kLeft + kPlotWidth / 2.0, y_, report_.even_steps ? "time, in even steps" : "time",
                      R"(fill="#5b6773" text-anchor="middle")");
    body_ += svg_text(kLeft + kPlotWidth, y_, std::to_string(report_.times.back()), kAxisLabel);
  }

  void draw_buffers(const Layout& layout, const Panel& panel) {
    for (const auto [begin, end] : layout.reserved) {
      body_ += fmt::format(R"(<rect x="{}" y="{:.2f}" width="{}" height="{:.2f}" fill="#8793a0">)"
                           "<title>reserved</title></rect>\n",
                           kLeft, panel.y_of(end), kPlotWidth, panel.y_of(begin) - panel.y_of(end));
    }
    std::vector<Box> boxes;
    boxes.reserve(layout.holdings.size());
    for (const Holding& holding : layout.holdings) {
      const double x = x_of(holding.lower);
      const double y = panel.y_of(holding.high);
      boxes.push_back({x, y, x_of(holding.upper) - x, panel.y_of(holding.low) - y});
    }
    // Largest first, so that an alias lies on top of its base.
    std::vector<std::size_t> order(boxes.size());
    std::iota(order.begin(), order.end(), 0);
    const std::size_t drawn = std::min(order.size(), kMostRectangles);
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(drawn), {},
                              [&](std::size_t at) { return std::pair(-boxes[at].width * boxes[at].height, at); });
    draw_merged(boxes, std::span(order).subspan(drawn), panel);
    for (const std::size_t at : std::span(order).first(drawn)) draw_buffer(layout.holdings[at], boxes[at]);
  }

  void draw_buffer(const Holding& holding, const Box& box) {
    const std::string name = report_.problem.name_of(holding.buffer);
    const bool outlined = box.width > 3 && box.height > 3;
    body_ += fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"{}>)"
                         "<title>{}: {} at {}, from {} until {}</title></rect>\n",
                         box.x, box.y, box.width, box.height, kBufferColours[holding.buffer % kBufferColours.size()],
                         outlined ? R"( stroke="#fff" stroke-width=".6")" : R"( shape-rendering="crispEdges")",
                         xml_text(shortened(name, 200)), short_bytes(holding.high - holding.low), holding.low,
                         holding.lower, holding.upper);
    const auto letters = static_cast<std::size_t>(std::max(0.0, box.width - 10) / kLetterWidth);
    if (box.height < 13 || letters < std::min<std::size_t>(name.size(), 6)) return;
    body_ += svg_text(box.x + 4, box.y + box.height / 2 + 4, shortened(name, letters), R"(font-size="11")");
  }

  // Paints the pixels whose centres the boxes cover, as runs along each row.
  void draw_merged(std::span<const Box> boxes, std::span<const std::size_t> chosen, const Panel& panel) {
    if (chosen.empty()) return;
    constexpr long kStride = kPlotWidth + 1;
    std::vector<int> starts((panel.height + 1) * kStride);
    for (const std::size_t at : chosen) {
      const auto [x, y, width, height] = boxes[at];
      for (long row = std::lround(y - panel.top); row < std::lround(y + height - panel.top); ++row) {
        ++starts[row * kStride + std::lround(x - kLeft)];
        --starts[row * kStride + std::lround(x + width - kLeft)];
      }
    }
    body_ += R"(<path stroke="#9db8d2" shape-rendering="crispEdges" d=")";
    for (long row = 0; row < panel.height; ++row) {
      for (long column = 0, depth = 0; column < kStride; ++column) {
        const long before = std::exchange(depth, depth + starts[row * kStride + column]);
        if (before == 0 && depth > 0) body_ += fmt::format("M{} {}", kLeft + column, panel.top + row + 0.5);
        if (before > 0 && depth == 0) body_ += fmt::format("H{}", kLeft + column);
      }
    }
    body_ += fmt::format("\"><title>{} smaller buffers</title></path>\n", chosen.size());
  }

  void draw_load(std::span<const Usage> timeline, const Panel& panel) {
    std::vector<Bytes> fullest(kPlotWidth + 1);
    for (std::size_t at = 0; at + 1 < timeline.size(); ++at) {
      const long first = std::lround(x_of(timeline[at].time) - kLeft);
      const long last = std::max(first + 1, std::lround(x_of(timeline[at + 1].time) - kLeft));
      for (long column = first; column < last; ++column) fullest[column] = std::max(fullest[column], timeline[at].live);
    }
    body_ += fmt::format(R"(<path fill="#9cc3e8" d="M{} {})", kLeft, panel.y_of(0));
    for (int column = 0; column < kPlotWidth; ++column) {
      if (column > 0 && fullest[column] == fullest[column - 1]) continue;
      body_ += fmt::format("H{}V{:.1f}", kLeft + column, panel.y_of(fullest[column]));
    }
    body_ += fmt::format("H{}V{}Z\"/>\n", kLeft + kPlotWidth, panel.y_of(0));
  }

  // The address axis, the peak, the capacity and the moment that sets the peak.
  void draw_marks(const Layout& layout, const Fragmentation& measured, const Panel& panel) {
    const int most_ticks = std::max(3, panel.height / 40);
    Bytes step = 1;
    while (panel.highest / static_cast<double>(step) > most_ticks) step *= 2;
    for (Bytes tick = 0; tick <= static_cast<Bytes>(panel.highest / static_cast<double>(step)); ++tick) {
      body_ += svg_text(kLeft - 6, panel.y_of(tick * step) + 4, short_bytes(tick * step), kAxisLabel);
    }
    const auto rule = [&](Bytes address, std::string_view attributes) {
      const double y = panel.y_of(address);
      if (y >= panel.top) body_ += svg_line(kLeft, y, kLeft + kPlotWidth, y, attributes);
    };
    if (report_.placed) rule(layout.peak, R"(stroke="#1f2933")");
    if (layout.capacity) rule(*layout.capacity, R"(stroke="#d92d20" stroke-width="1.5" stroke-dasharray="6 4")");
    if (measured.timeline.empty()) return;
    const Time moment = measured.at_peak.usage.time;
    const double x = (x_of(moment) + x_of(report_.times[report_.rank_of(moment) + 1])) / 2;
    body_ += svg_line(x, panel.top, x, panel.top + panel.height, R"(stroke="#1f2933" stroke-dasharray="2 3")");
  }

  const Report& report_;
  std::string body_;
  double y_ = 0;  // the lower edge of what has been drawn
};

}  // namespace

std::string Report::svg() const { return Picture(*this).draw(); }

}  // namespace snugfit
