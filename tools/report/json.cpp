// The report's figures as JSON, for programs.
#include "tools/report/fields.h"

namespace snugfit {
namespace {

void write_usage_fields(JsonWriter& json, const Usage& usage, bool placed) {
  json.field("time", usage.time);
  json.field("live", usage.live);
  if (!placed) return;
  json.field("padding", usage.padding);
  json.field("free", usage.free);
  json.field("largest_free", usage.largest_free);
  json.decimal_field("internal", usage.internal());
  json.decimal_field("external", usage.external());
  json.decimal_field("utilisation", usage.utilisation());
}

}  // namespace

void write_pool_fields(JsonWriter& json, const Report& report, PoolIndex pool,
                       const std::function<void()>& write_live) {
  const Layout& layout = report.layouts[pool];
  const Fragmentation& measured = report.fragmentation[pool];
  json.field("name", valid_utf8(report.problem.pool(pool).name));
  json.field("capacity", layout.capacity);
  json.field("peak", report.placed ? std::optional(layout.peak) : std::nullopt);
  json.field("load", measured.load);
  json.decimal_field("waste", report.placed ? waste_of(layout.peak, measured.load) : std::nullopt);
  json.key("at_peak").object([&] {
    write_usage_fields(json, measured.at_peak.usage, report.placed);
    write_live();
    if (!report.placed) return;
    json.key("free_blocks").spaced_list(measured.at_peak.histogram, [&](const FreeBlocks& blocks) {
      json.object([&] {
        json.field("from", blocks.from);
        json.field("count", blocks.count);
        json.field("bytes", blocks.bytes);
      });
    });
  });
  if (!report.placed) return;
  json.key("mean").object([&] {
    json.decimal_field("internal", measured.mean_internal);
    json.decimal_field("external", measured.mean_external);
    json.decimal_field("utilisation", measured.mean_utilisation);
  });
}

std::string Report::json() const {
  return packed_json_object([this](JsonWriter& out) {
    constexpr std::size_t kTimelineEntries = 200;
    const auto write_name = [&](std::size_t buffer) { out.value(valid_utf8(problem.name_of(buffer))); };
    const auto write_pool = [&](PoolIndex pool) {
      write_pool_fields(out, *this, pool, [&] {
        out.key("buffers").spaced_list(fragmentation[pool].at_peak.holdings,
                                       [&](std::size_t at) { write_name(layouts[pool].holdings[at].buffer); });
      });
      out.key("timeline")
          .spaced_list(thin_out(fragmentation[pool].timeline, kTimelineEntries),
                       [&](const Usage& usage) { out.object([&] { write_usage_fields(out, usage, placed); }); });
    };
    out.field("status", valid_utf8(verdict));
    out.field("valid", valid);
    out.field("buffers", problem.buffers());
    out.key("findings").spaced_list(findings, [&](const Finding& finding) {
      out.object([&] {
        out.field("text", valid_utf8(finding.text));
        out.key("buffers").spaced_list(finding.buffers, write_name);
      });
    });
    out.key("pools").spaced_list([&] {
      for (PoolIndex pool = 0; pool < std::ssize(layouts); ++pool) out.object([&] { write_pool(pool); });
    });
  });
}

}  // namespace snugfit
