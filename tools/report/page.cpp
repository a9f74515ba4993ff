// The report as a page: page/page.html, with all that its scripts draw as JSON. That is written straight into the
// page, since a tree of millions of numbers would take several times as long as measuring the plan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <utility>

#include "io/json/json_text.h"
#include "tools/report/fields.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

constexpr std::string_view kDataMark = "/*DATA*/";
constexpr std::string_view kPage =
#include "page.inc"
    ;

class Page {
 public:
  explicit Page(const Report& report) : report_(report), problem_(report.problem) {}

  std::string write() {
    constexpr std::size_t kUsualBytesAHolding = 100;
    page_.reserve(kPage.size() + kUsualBytesAHolding * (problem_.buffers() + 2 * problem_.gaps.size()));
    const std::size_t mark = kPage.find(kDataMark);
    page_ += kPage.substr(0, mark);
    add_data();
    page_ += kPage.substr(mark + kDataMark.size());
    return std::move(page_);
  }

 private:
  // With no '<' in it, no name can end the element that holds the data.
  void add(std::string_view json) {
    for (std::size_t sign = 0; (sign = json.find('<')) != std::string_view::npos; json.remove_prefix(sign + 1)) {
      (page_ += json.substr(0, sign)) += "\\u003c";
    }
    page_ += json;
  }

  template <class Integer>
  void add_number(Integer number) {
    const fmt::format_int digits(number);
    page_.append(digits.data(), digits.size());
  }

  // `before` leads up to the list.
  template <class AddItem>
  void add_list(std::string_view before, std::size_t count, AddItem add_item) {
    (page_ += before) += '[';
    for (std::size_t at = 0; at < count; ++at) {
      if (at > 0) page_ += ',';
      add_item(at);
    }
    page_ += ']';
  }

  void add_numbers(std::string_view before, std::span<const Bytes> numbers) {
    add_list(before, numbers.size(), [&](std::size_t at) { add_number(numbers[at]); });
  }

  // As differences, which are short.
  template <class Row, class Cell>
  void add_column(std::string_view before, const std::vector<Row>& rows, Cell cell) {
    std::int64_t previous = 0;
    add_list(before, rows.size(), [&](std::size_t at) {
      const auto value = static_cast<std::int64_t>(std::invoke(cell, rows[at]));
      add_number(value - std::exchange(previous, value));
    });
  }

  // As indices into the report's own times.
  template <class Row>
  void add_times(std::string_view before, const std::vector<Row>& rows, Time Row::*time) {
    std::size_t rank = 0;
    add_column(before, rows, [&](const Row& row) { return rank = report_.rank_of(row.*time, rank); });
  }

  void add_pool(PoolIndex pool) {
    const Layout& layout = report_.layouts[pool];
    const Fragmentation& measured = report_.fragmentation[pool];
    const auto range_json = [](ByteRange range) { return fmt::format("[{},{}]", range.begin, range.end); };
    const std::string boxes_at_peak = fmt::format(R"("boxes":[{}])", fmt::join(measured.at_peak.holdings, ","));
    add(fmt::format(R"({{{},"reserved":{},"moment":{})", pool_fields(report_, pool, boxes_at_peak),
                    json_list(layout.reserved, range_json), report_.rank_of(measured.at_peak.usage.time)));
    add_column(R"(,"boxes":{"buffer":)", layout.holdings, &Holding::buffer);
    add_times(R"(,"first":)", layout.holdings, &Holding::lower);
    add_times(R"(,"last":)", layout.holdings, &Holding::upper);
    add_column(R"(,"low":)", layout.holdings, &Holding::low);
    add_column(R"(,"size":)", layout.holdings, [](const Holding& holding) { return holding.high - holding.low; });
    add_times(R"(},"steps":{"time":)", measured.timeline, &Usage::time);
    add_column(R"(,"live":)", measured.timeline, &Usage::live);
    add_column(R"(,"padding":)", measured.timeline, &Usage::padding);
    add_column(R"(,"free":)", measured.timeline, &Usage::free);
    add_column(R"(,"largest":)", measured.timeline, &Usage::largest_free);
    page_ += "}}";
  }

  void add_data() {
    const auto alias_json = [](const Alias& alias) { return fmt::format("[{},{}]", alias.buffer, alias.base); };
    const auto finding_json = [](const Finding& finding) {
      return fmt::format(R"({{"text":{},"buffers":[{}]}})", json_text(finding.text), fmt::join(finding.buffers, ","));
    };
    add(fmt::format(
        R"({{"title":{},"verdict":{},"valid":{},"placed":{},"evenSteps":{},"colours":{},"aliases":{},"findings":{})",
        json_text(report_.title), json_text(report_.verdict), report_.valid, report_.placed, report_.even_steps,
        json_list(kBufferColours, json_text), json_list(problem_.aliases, alias_json),
        json_list(report_.findings, finding_json)));
    // Times are text, because a script's numbers would round a timestamp in nanoseconds.
    add_list(R"(,"times":)", report_.times.size(), [&](std::size_t at) {
      page_ += '"';
      add_number(report_.times[at]);
      page_ += '"';
    });
    add_list(R"(,"names":)", problem_.buffers(), [&](std::size_t at) { add(json_text(problem_.name_of(at))); });
    add_numbers(R"(,"alignments":)", problem_.alignment);
    add_numbers(R"(,"pins":)", problem_.pin);
    add_list(R"(,"pools":)", report_.layouts.size(), [&](std::size_t at) { add_pool(static_cast<PoolIndex>(at)); });
    page_ += '}';
  }

  const Report& report_;
  const Problem& problem_;
  std::string page_;
};

}  // namespace

std::string Report::html() const {
  require_page_size(problem);
  return Page(*this).write();
}

}  // namespace snugfit
