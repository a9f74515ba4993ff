// The report as a page: page/page.html, with all that its scripts draw as JSON.
#include <functional>
#include <utility>

#include "core/graph/dependencies.h"
#include "tools/report/fields.h"
#include "tools/report/markup.h"
#include "tools/report/wording.h"

namespace snugfit {
namespace {

constexpr std::string_view kDataMark = "/*DATA*/";
constexpr std::string_view kPage =
#include "page.inc"
    ;

// Escapes each '<' in the JSON, so that no name can end the element that holds it.
struct ScriptSink final : Sink {
  void write(std::string_view json) override {
    for (std::size_t sign = 0; (sign = json.find('<')) != std::string_view::npos; json.remove_prefix(sign + 1)) {
      (page += json.substr(0, sign)) += "\\u003c";
    }
    page += json;
  }

  std::string page;
};

class PageData {
 public:
  PageData(const Report& report, Sink& sink)
      : report_(report), problem_(report.problem), json_(sink, JsonWriter::Style::kPacked) {}

  void write() {
    json_.object([this] { write_fields(); });
    json_.flush();
  }

 private:
  // As differences, which are short.
  template <class Row, class Cell>
  void write_column(std::string_view name, const std::vector<Row>& rows, Cell cell) {
    std::int64_t previous = 0;
    json_.key(name).list(rows, [&](const Row& row) {
      const auto value = static_cast<std::int64_t>(std::invoke(cell, row));
      json_.value(value - std::exchange(previous, value));
    });
  }

  // As indices into the report's own times.
  template <class Row>
  void write_times(std::string_view name, const std::vector<Row>& rows, Time Row::*time) {
    std::size_t rank = 0;
    write_column(name, rows, [&](const Row& row) { return rank = report_.rank_of(row.*time, rank); });
  }

  void write_pool(PoolIndex pool) {
    const Layout& layout = report_.layouts[pool];
    const Fragmentation& measured = report_.fragmentation[pool];
    write_pool_fields(json_, report_, pool, [&] { json_.field("boxes", measured.at_peak.holdings); });
    json_.field("sentence", valid_utf8(peak_sentence(report_, pool)));
    json_.key("figures").spaced_list(figures_of(report_, pool), [this](const Figure& figure) {
      json_.tuple(figure.name, figure.value, figure.detail, figure.is_fault);
    });
    json_.key("reserved").spaced_list(layout.reserved, [this](ByteRange range) {
      json_.tuple(range.begin, range.end);
    });
    json_.field("moment", report_.rank_of(measured.at_peak.usage.time));
    json_.key("boxes").object([&] {
      write_column("buffer", layout.holdings, &Holding::buffer);
      write_times("first", layout.holdings, &Holding::lower);
      write_times("last", layout.holdings, &Holding::upper);
      write_column("low", layout.holdings, &Holding::low);
      write_column("size", layout.holdings, [](const Holding& holding) { return holding.high - holding.low; });
    });
    json_.key("overlaps").object([&] {
      const std::vector<Overlap>& overlaps = report_.overlaps[pool];
      write_column("earlier", overlaps, &Overlap::earlier);
      write_column("later", overlaps, &Overlap::later);
      write_times("first", overlaps, &Overlap::lower);
      write_times("last", overlaps, &Overlap::upper);
      write_column("low", overlaps, &Overlap::low);
      write_column("size", overlaps, [](const Overlap& overlap) { return overlap.high - overlap.low; });
      write_column("licence", overlaps, &Overlap::licence);
    });
    json_.key("steps").object([&] {
      write_times("time", measured.timeline, &Usage::time);
      write_column("live", measured.timeline, &Usage::live);
      write_column("padding", measured.timeline, &Usage::padding);
      write_column("free", measured.timeline, &Usage::free);
      write_column("largest", measured.timeline, &Usage::largest_free);
    });
  }

  void write_grouping(const Grouping& grouping) {
    json_.field("by", grouping.by);
    json_.key("groups").list(grouping.groups, [this](const Group& group) {
      json_.object([&] {
        json_.field("name", valid_utf8(group.name));
        json_.field("colour", group.colour);
        json_.field("bytes", group.bytes);
      });
    });
    json_.key("of").list(grouping.group_of, [this](int group) { json_.value(group); });
  }

  // In the order of the drawing, so that an operator's index is its time.
  void write_operators() {
    const Graph& graph = report_.stated.graph;
    json_.key("operators").list(report_.order, [&](std::size_t at) { json_.value(valid_utf8(graph.name_of(at))); });
    json_.key("streams").list([&] {
      if (!report_.has_streams) return;
      for (const std::size_t at : report_.order) json_.value(std::to_string(graph.operators[at].stream));
    });
    std::vector<std::int64_t> time_of(report_.order.size());
    for (std::int64_t time = 0; time < std::ssize(time_of); ++time) time_of[report_.order[time]] = time;
    json_.key("writers").list(report_.writers,
                              [&](std::size_t writer) { json_.value(writer == kNoOperator ? -1 : time_of[writer]); });
    json_.field("outputs", graph.outputs);
  }

  // Each with the pool that it prefers and its cost.
  void write_spills() {
    json_.key("spills").list([this] {
      for (std::size_t buffer = 0; buffer < report_.pools.size(); ++buffer) {
        const std::int64_t steps = report_.steps_down(buffer);
        if (steps > 0) json_.tuple(buffer, problem_.pools_of(buffer)[0], steps * problem_.spill_cost_of(buffer));
      }
    });
  }

  void write_fields() {
    json_.field("title", valid_utf8(report_.title));
    json_.field("verdict", valid_utf8(report_.verdict));
    json_.field("valid", report_.valid);
    json_.field("placed", report_.placed);
    json_.field("evenSteps", report_.even_steps);
    json_.key("licences").values(kLicenceWords);
    write_notes(json_, report_);
    json_.key("groupings").list(report_.groupings, [this](const Grouping& grouping) {
      json_.object([&] { write_grouping(grouping); });
    });
    write_operators();
    write_spills();
    json_.key("aliases").spaced_list(problem_.aliases,
                                     [this](const Alias& alias) { json_.tuple(alias.buffer, alias.base); });
    json_.key("findings").spaced_list(report_.findings, [this](const Finding& finding) {
      json_.object([&] {
        json_.field("text", valid_utf8(finding.text));
        json_.field("label", finding.label);
        json_.field("buffers", finding.buffers);
      });
    });
    // Times are text, because a script's numbers would round a timestamp in nanoseconds.
    json_.key("times").list(report_.times, [this](Time time) { json_.value(std::to_string(time)); });
    json_.key("names").list([this] {
      for (std::size_t buffer = 0; buffer < problem_.buffers(); ++buffer)
        json_.value(valid_utf8(problem_.name_of(buffer)));
    });
    json_.field("alignments", problem_.alignment);
    json_.field("pins", problem_.pin);
    json_.key("pools").list([this] {
      for (PoolIndex pool = 0; pool < std::ssize(report_.layouts); ++pool) json_.object([&] { write_pool(pool); });
    });
  }

  const Report& report_;
  const Problem& problem_;
  JsonWriter json_;
};

}  // namespace

std::string Report::html() const {
  constexpr std::size_t kUsualBytesPerHolding = 100;
  require_page_size(problem);
  const std::size_t mark = kPage.find(kDataMark);
  ScriptSink sink;
  sink.page.reserve(kPage.size() + kUsualBytesPerHolding * (problem.buffers() + 2 * problem.gaps.size()));
  sink.page += kPage.substr(0, mark);
  PageData(*this, sink).write();
  sink.page += kPage.substr(mark + kDataMark.size());
  return std::move(sink.page);
}

}  // namespace snugfit
