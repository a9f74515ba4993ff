// The report's figures as JSON, for programs.
#include "tools/report/fields.h"
#include "tools/report/wording.h"

namespace snugfit {
namespace {

void write_usage_fields(JsonWriter& json, const Report& report, const Usage& usage) {
  json.field("time", usage.time);
  if (const std::optional<std::string> name = report.operator_at(usage.time)) json.field("operator", valid_utf8(*name));
  json.field("live", usage.live);
  if (!report.placed) return;
  json.field("padding", usage.padding);
  json.field("free", usage.free);
  json.field("largest_free", usage.largest_free);
  json.decimal_field("internal", usage.internal());
  json.decimal_field("external", usage.external());
  json.decimal_field("utilisation", usage.utilisation());
}

// How many buffers share bytes under each licence.
void write_shared(JsonWriter& json, const Report& report, PoolIndex pool) {
  std::vector<std::uint8_t> licences(report.overlaps[pool].empty() ? 0 : report.problem.buffers());
  for (const Overlap& overlap : report.overlaps[pool]) {
    for (const std::size_t buffer : {overlap.earlier, overlap.later}) {
      licences[buffer] |= 1 << static_cast<int>(overlap.licence);
    }
  }
  json.key("shared").object([&] {
    for (std::size_t licence = 0; licence < kLicenceNames.size(); ++licence) {
      const auto count = std::ranges::count_if(licences, [&](int bits) { return (bits >> licence & 1) != 0; });
      if (count > 0) json.field(kLicenceNames[licence], count);
    }
  });
}

void write_groups_at_peak(JsonWriter& json, const Report& report, PoolIndex pool) {
  json.key("groups").object([&] {
    for (const Grouping& grouping : report.groupings) {
      json.key(grouping.by).spaced_list(report.groups_at_peak(grouping, pool), [&](const Group& group) {
        json.object([&] {
          json.field("name", valid_utf8(group.name));
          json.field("bytes", group.bytes);
        });
      });
    }
  });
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
    write_usage_fields(json, report, measured.at_peak.usage);
    write_live();
    write_groups_at_peak(json, report, pool);
    if (!report.placed) return;
    json.key("free_blocks").spaced_list(measured.at_peak.histogram, [&](const FreeBlocks& blocks) {
      json.object([&] {
        json.field("from", blocks.from);
        json.field("count", blocks.count);
        json.field("bytes", blocks.bytes);
      });
    });
  });
  json.field("lower_bound", report.lower_bounds[pool]);
  if (!report.placed) return;
  json.key("spilled").object([&] {
    const Spill spill = report.spill_in(pool);
    json.field("buffers", spill.buffers);
    json.field("bytes", spill.bytes);
    json.field("cost", spill.cost);
  });
  write_shared(json, report, pool);
  json.key("mean").object([&] {
    json.decimal_field("internal", measured.mean_internal);
    json.decimal_field("external", measured.mean_external);
    json.decimal_field("utilisation", measured.mean_utilisation);
  });
}

void write_notes(JsonWriter& json, const Report& report) {
  json.key("notes").spaced_list(notes_of(report), [&](const std::string& note) { json.value(valid_utf8(note)); });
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
                       [&](const Usage& usage) { out.object([&] { write_usage_fields(out, *this, usage); }); });
    };
    out.field("status", valid_utf8(verdict));
    out.field("valid", valid);
    out.field("buffers", problem.buffers());
    out.key("findings").spaced_list(findings, [&](const Finding& finding) {
      out.object([&] {
        out.field("text", valid_utf8(finding.line()));
        out.key("buffers").spaced_list(finding.buffers, write_name);
      });
    });
    write_notes(out, *this);
    out.key("pools").spaced_list([&] {
      for (PoolIndex pool = 0; pool < std::ssize(layouts); ++pool) out.object([&] { write_pool(pool); });
    });
  });
}

}  // namespace snugfit
