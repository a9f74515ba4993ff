#include "tools/report/wording.h"

#include <fmt/core.h>

#include "core/util/digits.h"
#include "tools/report/markup.h"

namespace snugfit {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", group_digits(count), noun, count == 1 ? "" : "s");
}

void add_spill(const Report& report, PoolIndex pool, std::vector<Figure>& figures) {
  const Spill spill = report.spill_in(pool);
  if (spill.buffers == 0) return;
  figures.push_back({"spilled here", short_bytes(spill.bytes) + " in " + counted(spill.buffers, "buffer"),
                     counted(spill.bytes, "byte") + " that prefer another pool"});
  if (spill.cost == spill.bytes) return;
  figures.push_back({"spill cost", group_digits(spill.cost), "each buffer's cost, for each step down its pools"});
}

// Empty if nothing is spilled, or nothing is proved of the spill.
std::string spill_sentence(const Report& report) {
  Cost cost = 0;
  for (PoolIndex pool = 0; pool < std::ssize(report.layouts); ++pool) cost += report.spill_in(pool).cost;
  if (cost == 0 || !report.spill_bound) return "";
  return (report.stated.spill_cost.empty() ? "The spill is " + counted(cost, "byte")
                                           : "The spill costs " + group_digits(cost)) +
         (cost == *report.spill_bound ? ", the least possible."
                                      : "; no plan has less than " + group_digits(*report.spill_bound) + ".");
}

}  // namespace

std::vector<Figure> figures_of(const Report& report, PoolIndex pool) {
  const Layout& layout = report.layouts[pool];
  const Bytes load = report.fragmentation[pool].load;
  const std::optional<Bytes> bound = report.lower_bounds[pool];
  std::vector<Figure> figures;
  const auto add = [&](std::string_view name, Bytes bytes, std::string_view meaning, bool is_fault = false) {
    figures.push_back({name, short_bytes(bytes), counted(bytes, "byte") + std::string(meaning), is_fault});
  };
  if (report.placed) add("peak", layout.peak, ": the highest end of a buffer");
  if (bound) add("lower bound", *bound, ": no plan has a lower peak");
  if (layout.capacity) {
    add("capacity", *layout.capacity, "");
    const Bytes needed = report.placed ? layout.peak : bound.value_or(report.load_may_shrink() ? 0 : load);
    if (needed > *layout.capacity) add("over by", needed - *layout.capacity, "", true);
    if (report.placed && needed <= *layout.capacity) add("to spare", *layout.capacity - needed, "");
  }
  add_spill(report, pool, figures);
  add("load", load, ": the most that are live at once");
  // One run's load says little of what all runs need.
  if (const auto waste = waste_of(layout.peak, load); waste && report.placed && !report.has_streams) {
    figures.push_back(
        {"waste", percent(*waste) + (*waste > 0 && bound == layout.peak ? ", unavoidable" : ""), "peak / load − 1"});
  }
  return figures;
}

std::string peak_sentence(const Report& report, PoolIndex pool) {
  const Snapshot& peak = report.fragmentation[pool].at_peak;
  if (peak.holdings.empty()) return "No buffer holds any bytes here.";
  const std::optional<std::string> running = report.operator_at(peak.usage.time);
  const std::string when =
      running ? fmt::format("operator {} ({})", peak.usage.time, *running) : fmt::format("time {}", peak.usage.time);
  return fmt::format("The {} is at {}, with {} live in {}.", report.placed ? "peak" : "fullest moment", when,
                     short_bytes(peak.usage.live), counted(std::ssize(peak.holdings), "buffer"));
}

std::vector<std::string> notes_of(const Report& report) {
  std::vector<std::string> notes = report.notes;
  if (!std::ranges::is_sorted(report.order))
    notes.emplace_back("The operators run in another order than they are listed.");
  if (report.has_streams) {
    notes.emplace_back(std::string("The streams are drawn in one possible run") +
                       (report.stated.has_clocks() ? ", timed by the sums of the clocks" : "") +
                       ". A plan must hold for every run, so bytes that look free may be needed in another.");
  }
  if (report.placed && !report.stated.branches.empty()) {
    notes.emplace_back("All arms of a choice are drawn, and counted as live, though only one runs.");
  }
  if (!report.placed && report.load_may_shrink()) {
    notes.emplace_back(
        "With no plan, each buffer is counted in full in the pool that it prefers, though some may share or move.");
  }
  if (std::ranges::any_of(report.overlaps, [](const auto& pool) { return pool.size() == Report::kMostOverlaps; })) {
    notes.push_back("Only the first " + group_digits(Report::kMostOverlaps) + " overlaps of a pool are marked.");
  }
  if (std::string spill = spill_sentence(report); !spill.empty()) notes.push_back(std::move(spill));
  return notes;
}

}  // namespace snugfit
