// The report as a still picture: for each pool, the buffers over time and address, and the load under them.
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/graph/dependencies.h"
#include "tools/report/markup.h"
#include "tools/report/report.h"
#include "tools/report/wording.h"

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

constexpr std::string_view kShared = "url(#snugfit-shared)";
constexpr std::string_view kSpilled = "url(#snugfit-spilled)";
constexpr std::string_view kClash = "#d92d20";
constexpr std::string_view kPatterns =
    R"svg(<defs><pattern id="snugfit-shared" width="5" height="5" )svg"
    R"svg(patternUnits="userSpaceOnUse" patternTransform="rotate(45)">)svg"
    R"(<rect width="1" height="5" fill="#66727f"/></pattern>)"
    R"(<pattern id="snugfit-spilled" width="5" height="5" patternUnits="userSpaceOnUse">)"
    R"(<rect width="1.5" height="1.5" fill="#66727f"/></pattern></defs>)"
    "\n";

bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string shortened(const std::string& text, std::size_t letters) {
  if (text.size() <= letters) return text;
  while (letters > 0 && continues_letter(text[letters])) --letters;
  return text.substr(0, letters) + "…";
}

// The end of a path tells more than its start.
std::string tail_of(const std::string& text, std::size_t letters) {
  if (text.size() <= letters) return text;
  std::size_t from = text.size() - letters;
  while (from < text.size() && continues_letter(text[from])) ++from;
  return "…" + text.substr(from);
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

  // With no title, it lets the pointer through to what lies under it.
  [[nodiscard]] std::string filled(std::string_view fill, std::string_view title = "",
                                   std::string_view attributes = "") const {
    return fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"{})", x, y, width, height,
                       fill, attributes) +
           (title.empty() ? " pointer-events=\"none\"/>\n" : "><title>" + xml_text(title) + "</title></rect>\n");
  }
};

// By buffer: where later ones lie on its bytes.
using Covers = std::multimap<std::size_t, Box>;

// Their indices, largest first: the first kMostRectangles in order, and then the rest.
std::vector<std::size_t> by_area(std::span<const Box> boxes) {
  std::vector<std::size_t> order(boxes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(std::min(order.size(), kMostRectangles)),
                            {}, [&](std::size_t at) { return std::pair(-boxes[at].width * boxes[at].height, at); });
  return order;
}

class Picture {
 public:
  explicit Picture(const Report& report) : report_(report), grouping_(report.groupings.front()) {}

  std::string draw() {
    body_ += svg_text(kLeft, y_ += 28, shortened(report_.title, 80) + ": " + report_.verdict,
                      R"(font-size="16" font-weight="600")");
    for (const Finding& finding : report_.findings) draw_paragraph(finding.line(), R"(fill="#b42318")");
    for (const std::string& note : notes_of(report_)) draw_paragraph(note, kMuted);
    if (report_.placed) draw_legend();
    for (PoolIndex pool = 0; pool < report_.problem.pool_count(); ++pool) {
      if (report_.layouts.size() == 1 || !report_.layouts[pool].holdings.empty()) draw_pool(pool);
    }
    return svg_start(kWidth, static_cast<int>(y_) + 12) + std::string(kPatterns) + body_ + "</svg>\n";
  }

 private:
  [[nodiscard]] double x_of(Time time) const {
    const std::vector<Time>& times = report_.times;
    const double share = report_.even_steps
                             ? static_cast<double>(report_.rank_of(time)) / static_cast<double>(times.size() - 1)
                             : duration_of(times.front(), time) / duration_of(times.front(), times.back());
    return kLeft + kPlotWidth * share;
  }

  [[nodiscard]] Box box_of(const auto& held, const Panel& panel) const {
    const double x = x_of(held.lower);
    const double y = panel.y_of(held.high);
    return {x, y, x_of(held.upper) - x, panel.y_of(held.low) - y};
  }

  [[nodiscard]] std::string caption_of(PoolIndex pool) const {
    std::string caption = shortened(report_.problem.pool(pool).name, 40);
    for (const Figure& figure : figures_of(report_, pool)) {
      caption += fmt::format("{}{} {}", caption.empty() ? "" : " · ", figure.name, figure.value);
    }
    return caption;
  }

  // On up to three lines.
  void draw_paragraph(std::string text, std::string_view attributes) {
    constexpr std::size_t kLetters = 128;
    for (int line = 1; line < 3 && text.size() > kLetters; ++line) {
      const std::size_t space = text.rfind(' ', kLetters);
      if (space == std::string::npos) break;
      body_ += svg_text(kLeft, y_ += kLine, text.substr(0, space), attributes);
      text.erase(0, space + 1);
    }
    body_ += svg_text(kLeft, y_ += kLine, shortened(text, kLetters), attributes);
  }

  void draw_legend() {
    constexpr std::size_t kMostKeys = 20;
    double x = kLeft;
    y_ += kLine + 4;
    const auto key = [&](std::string_view fill, const std::string& name) {
      const auto capitals = std::ranges::count_if(name, [](char letter) { return 'A' <= letter && letter <= 'Z'; });
      const double width =
          (fill.empty() ? 8 : 26) + kLetterWidth * static_cast<double>(name.size()) + static_cast<double>(capitals);
      if (x + width > kLeft + kPlotWidth) {
        x = kLeft;
        y_ += kLine;
      }
      if (!fill.empty()) body_ += Box{x, y_ - 10, 12, 12}.filled(fill);
      body_ += svg_text(fill.empty() ? x : x + 16, y_, name, R"(font-size="11")");
      x += width;
    };
    key("", fmt::format("By {}:", grouping_.by));
    std::size_t keys = 0;
    for (const Group& group : grouping_.groups) {
      if (group.bytes > 0 && ++keys <= kMostKeys) key(group.colour, tail_of(group.name, 32));
    }
    if (keys > kMostKeys) key("", fmt::format("and {} more", keys - kMostKeys));
    bool shares = false;
    bool clashes = false;
    bool spills = false;
    for (PoolIndex pool = 0; pool < report_.problem.pool_count(); ++pool) {
      for (const Overlap& overlap : report_.overlaps[pool])
        (overlap.licence == Licence::kNone ? clashes : shares) = true;
      spills |= report_.spill_in(pool).buffers > 0;
    }
    if (shares) key(kShared, "shared bytes");
    if (clashes) key(kClash, "bytes that may not be shared");
    if (spills) key(kSpilled, "spilled");
  }

  // As many names as there is room for, slanted.
  void draw_operators() {
    constexpr std::size_t kLetters = 22;
    constexpr Time kMostNames = kPlotWidth / 22;
    const Time count = std::ssize(report_.order);
    std::size_t longest = 0;
    for (Time time = 0; time < count; time += (count + kMostNames - 1) / kMostNames) {
      const std::string name = tail_of(report_.stated.graph.name_of(report_.order[time]), kLetters);
      const double x = (x_of(time) + x_of(time + 1)) / 2;
      body_ += svg_line(x, y_, x, y_ + 4, R"(stroke="#5b6773")");
      body_ += svg_text(x + 3, y_ + 12, name,
                        fmt::format(R"svg({} transform="rotate(-60 {:.1f} {:.1f})")svg", kAxisLabel, x + 3, y_ + 12));
      longest = std::max(longest, std::min(name.size(), kLetters + 1));
    }
    y_ += 14 + kLetterWidth * static_cast<double>(longest) * 0.9;
  }

  void draw_pool(PoolIndex pool) {
    const Layout& layout = report_.layouts[pool];
    const Fragmentation& measured = report_.fragmentation[pool];
    y_ += 10;
    draw_paragraph(caption_of(pool), R"(font-weight="600")");
    draw_paragraph(peak_sentence(report_, pool), kMuted);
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
      draw_buffers(pool, map);
      draw_marks(layout, measured, map);
    }
    const Panel load = add_panel(report_.placed ? kLoadHeight : 2 * kLoadHeight);
    draw_load(measured.timeline, load);
    draw_marks(layout, measured, load);
    body_ += svg_text(kLeft + 6, load.top + load.height - 6, "live bytes", R"(font-size="11")");
    if (!report_.order.empty()) return draw_operators();
    y_ += 16;
    body_ += svg_text(kLeft, y_, std::to_string(report_.times.front()), kMuted);
    body_ += svg_text(kLeft + kPlotWidth / 2.0, y_, report_.even_steps ? "time, in even steps" : "time",
                      R"(fill="#5b6773" text-anchor="middle")");
    body_ += svg_text(kLeft + kPlotWidth, y_, std::to_string(report_.times.back()), kAxisLabel);
  }

  void draw_buffers(PoolIndex pool, const Panel& panel) {
    const Layout& layout = report_.layouts[pool];
    for (const auto [begin, end] : layout.reserved) {
      body_ +=
          Box{kLeft, panel.y_of(end), kPlotWidth, panel.y_of(begin) - panel.y_of(end)}.filled("#8793a0", "reserved");
    }
    std::vector<Box> boxes;
    boxes.reserve(layout.holdings.size());
    for (const Holding& holding : layout.holdings) boxes.push_back(box_of(holding, panel));
    // Largest first, so that an alias lies on top of its base.
    const std::vector<std::size_t> order = by_area(boxes);
    const auto drawn = std::span(order).first(std::min(order.size(), kMostRectangles));
    draw_merged(boxes, std::span(order).subspan(drawn.size()), panel);
    for (const std::size_t at : drawn) draw_buffer(layout.holdings[at], boxes[at]);
    const Covers covers = draw_overlaps(report_.overlaps[pool], panel);
    for (const std::size_t at : drawn) draw_name(layout.holdings[at].buffer, boxes[at], covers);
  }

  void draw_buffer(const Holding& holding, const Box& box) {
    const std::size_t buffer = holding.buffer;
    const bool is_spilled = report_.steps_down(buffer) > 0;
    std::string title = fmt::format("{}: {} at {}, from {} until {}", shortened(report_.problem.name_of(buffer), 200),
                                    short_bytes(holding.high - holding.low), holding.low, holding.lower, holding.upper);
    if (!report_.writers.empty() && report_.writers[buffer] != kNoOperator) {
      title += ", written by " + shortened(report_.stated.graph.name_of(report_.writers[buffer]), 200);
    }
    if (is_spilled) title += ", spilled";
    const bool outlined = box.width > 3 && box.height > 3;
    body_ += box.filled(grouping_.groups[grouping_.group_of[buffer]].colour, title,
                        outlined ? R"( stroke="#fff" stroke-width=".6")" : R"( shape-rendering="crispEdges")");
    if (is_spilled) body_ += box.filled(kSpilled);
  }

  Covers draw_overlaps(std::span<const Overlap> overlaps, const Panel& panel) {
    std::vector<Box> boxes;
    for (const Overlap& overlap : overlaps) boxes.push_back(box_of(overlap, panel));
    std::vector<std::size_t> order = by_area(boxes);
    order.resize(std::min(order.size(), kMostRectangles));
    Covers covers;
    for (const std::size_t at : order) {
      body_ += boxes[at].filled(overlaps[at].licence == Licence::kNone ? kClash : kShared);
      covers.emplace(overlaps[at].earlier, boxes[at]);
    }
    return covers;
  }

  // It ends where a later buffer covers it.
  void draw_name(std::size_t buffer, Box box, const Covers& covers) {
    const double middle = box.y + box.height / 2;
    for (auto [cover, end] = covers.equal_range(buffer); cover != end; ++cover) {
      const Box& later = cover->second;
      if (later.y <= middle && middle <= later.y + later.height) box.width = std::min(box.width, later.x - box.x);
    }
    const std::string name = report_.problem.name_of(buffer);
    const auto letters = static_cast<std::size_t>(std::max(0.0, box.width - 14) / kLetterWidth);
    if (box.height < 13 || letters < std::min<std::size_t>(name.size(), 6)) return;
    body_ += svg_text(box.x + 4, middle + 4, tail_of(name, letters), R"(font-size="11")");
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
  const Grouping& grouping_;
  std::string body_;
  double y_ = 0;  // the lower edge of what has been drawn
};

}  // namespace

std::string Report::svg() const { return Picture(*this).draw(); }

}  // namespace snugfit
