// The report's figures as JSON, for programs.
#include <fmt/core.h>

#include <numeric>

#include "io/json/json_text.h"
#include "tools/report/fields.h"
#include "tools/report/markup.h"

namespace snugfit {

std::string usage_fields(const Usage& usage, bool placed) {
  std::string fields = fmt::format(R"("time":{},"live":{})", usage.time, usage.live);
  if (!placed) return fields;
  return fields +
         fmt::format(R"(,"padding":{},"free":{},"largest_free":{},"internal":{},"external":{},"utilisation":{})",
                     usage.padding, usage.free, usage.largest_free, usage.internal(), usage.external(),
                     usage.utilisation());
}

std::string pool_fields(const Report& report, PoolIndex pool, const std::string& more_at_peak) {
  const Layout& layout = report.layouts[pool];
  const Fragmentation& measured = report.fragmentation[pool];
  std::string fields = fmt::format(R"("name":{},"capacity":{},"peak":{},"load":{},"waste":{},"at_peak":{{{},{})",
                                   json_text(report.problem.pool(pool).name), number_or(layout.capacity, "null"),
                                   report.placed ? std::to_string(layout.peak) : "null", measured.load,
                                   report.placed ? number_or(waste_of(layout.peak, measured.load), "null") : "null",
                                   usage_fields(measured.at_peak.usage, report.placed), more_at_peak);
  if (!report.placed) return fields + '}';
  const auto blocks_json = [](const FreeBlocks& blocks) {
    return fmt::format(R"({{"from":{},"count":{},"bytes":{}}})", blocks.from, blocks.count, blocks.bytes);
  };
  return fields + fmt::format(R"(,"free_blocks":{}}},"mean":{{"internal":{},"external":{},"utilisation":{}}})",
                              json_list(measured.at_peak.histogram, blocks_json), measured.mean_internal,
                              measured.mean_external, measured.mean_utilisation);
}

std::string Report::json() const {
  constexpr std::size_t kTimelineEntries = 200;
  const auto name_json = [&](std::size_t buffer) { return json_text(problem.name_of(buffer)); };
  const auto finding_json = [&](const Finding& finding) {
    return fmt::format(R"({{"text":{},"buffers":{}}})", json_text(finding.text), json_list(finding.buffers, name_json));
  };
  const auto pool_json = [&](PoolIndex pool) {
    const std::string live = json_list(fragmentation[pool].at_peak.holdings,
                                       [&](std::size_t at) { return name_json(layouts[pool].holdings[at].buffer); });
    return fmt::format(R"({{{},"timeline":{}}})", pool_fields(*this, pool, R"("buffers":)" + live),
                       json_list(thin_out(fragmentation[pool].timeline, kTimelineEntries),
                                 [&](const Usage& usage) { return '{' + usage_fields(usage, placed) + '}'; }));
  };
  std::vector<PoolIndex> pools(layouts.size());
  std::iota(pools.begin(), pools.end(), 0);
  return fmt::format("{{\"status\":{},\"valid\":{},\"buffers\":{},\"findings\":{},\"pools\":{}}}\n", json_text(verdict),
                     valid, problem.buffers(), json_list(findings, finding_json), json_list(pools, pool_json));
}

}  // namespace snugfit
