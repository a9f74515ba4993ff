#include "tools/compare/simulation.h"

#include "core/graph.h"
#include "cpu/threads/scheduler.h"
#include "io/json/json_writer.h"
#include "tools/compare/runs.h"
#include "tools/report/markup.h"
#include "tools/simulate/projection.h"

namespace snugfit {

Simulation::Simulation(const Problem& problem, Options options, Bytes granule) : problem_(problem) {
  options.minimize = true;
  const Result result = solve(problem, options);
  status_ = name_of(result.status);
  const Problem timeline = on_timeline(problem, result.order);
  const std::vector<Problem> projections = project(timeline, result.pools);
  std::vector<Layout> layouts;
  if (result.has_plan()) layouts = layouts_of(timeline, result.offsets, result.pools, options.capacity);

  const std::span<const AllocatorKind> kinds = allocator_kinds();
  Scheduler scheduler(options.threads, {});
  for (PoolIndex pool = 0; pool < problem.pool_count(); ++pool) {
    if (projections[pool].buffers() == 0 && problem.pool_count() > 1) continue;
    PoolReplays& own = pools_.emplace_back(PoolReplays{pool, problem.capacity_of(pool, options.capacity)});
    own.replays.resize(kinds.size());
    const Trace trace(projections[pool], granule);
    const auto run_slot = [&](int slot) {
      if (slot > 0) {
        own.replays[slot - 1] = trace.replay(kinds[slot - 1], own.capacity);
      } else if (result.has_plan()) {
        const Fragmentation measured = fragmentation_of(layouts[pool]);
        own.plan = {layouts[pool].peak, measured.load, measured.at_peak.usage, trace.events().size() / 2};
      }
    };
    scheduler.run_all(static_cast<int>(kinds.size()) + 1, 300 * std::ssize(trace.events()), run_slot);
  }
}

std::optional<double> Simulation::PoolReplays::saving(const Replay& replay) const {
  if (!plan || replay.failures > 0 || replay.peak == 0) return std::nullopt;
  return static_cast<double>(replay.peak - plan->peak) / static_cast<double>(replay.peak);
}

std::string Simulation::table_of(const PoolReplays& pool) const {
  const auto row = [&](std::string_view name, const std::array<std::string, 7>& cells) {
    std::string line =
        fmt::format("{:<12}{:>11}{:>10}{:>12}{:>10}{:>10}", name, cells[0], cells[1], cells[2], cells[3], cells[4]);
    if (pool.capacity) line += fmt::format("{:>9}", cells[5]);
    return line + (cells[6].empty() ? "\n" : fmt::format("{:>11}\n", cells[6]));
  };
  const auto or_dash = [](std::optional<double> ratio) { return ratio ? percent(*ratio) : "-"; };
  const auto figures = [&](std::string_view name, const Replay& replay, std::optional<double> saving) {
    return row(name, {short_bytes(replay.peak), or_dash(replay.waste()), or_dash(saving),
                      percent(replay.at_peak.internal()), percent(replay.at_peak.external()),
                      percent(replay.failure_rate()), replay.moved > 0 ? short_bytes(replay.moved) : ""});
  };
  const std::string& name = problem_.pool(pool.pool).name;
  std::string text = fmt::format(
      "{}load {}{}, static plan {}\n", name.empty() ? "" : "pool " + json_string(valid_utf8(name)) + ": ",
      short_bytes(pool.replays[0].load), pool.capacity ? ", capacity " + short_bytes(*pool.capacity) : "", status_);
  text += row("allocator", {"peak", "waste", "plan saves", "internal", "external", "failed", "moved"});
  if (pool.plan) text += figures(kOwnAlgorithm, *pool.plan, std::nullopt);
  for (std::size_t at = 0; at < pool.replays.size(); ++at) {
    text += figures(allocator_kinds()[at].name, pool.replays[at], pool.saving(pool.replays[at]));
  }
  return text;
}

std::string Simulation::text() const {
  std::string text;
  for (const PoolReplays& pool : pools_) (text += text.empty() ? "" : "\n") += table_of(pool);
  return text.empty() ? "no buffer holds any bytes\n" : text;
}

void Simulation::PoolReplays::write_allocators(JsonWriter& json) const {
  const auto write = [&](std::string_view name, const Replay& replay) {
    json.object([&] {
      json.field("name", name);
      json.field("peak", replay.peak);
      json.decimal_field("waste", replay.waste());
      json.decimal_field("plan_saves", saving(replay));
      json.field("peak_time", replay.at_peak.time);
      json.decimal_field("internal", replay.at_peak.internal());
      json.decimal_field("external", replay.at_peak.external());
      json.field("largest_free", replay.at_peak.largest_free);
      json.decimal_field("utilisation", replay.at_peak.utilisation());
      json.field("requests", replay.requests);
      json.field("failures", replay.failures);
      json.decimal_field("failure_rate", replay.failure_rate());
      json.field("bytes_moved", replay.moved);
    });
  };
  if (plan) write(kOwnAlgorithm, *plan);
  for (std::size_t at = 0; at < replays.size(); ++at) write(allocator_kinds()[at].name, replays[at]);
}

std::string Simulation::json() const {
  return packed_json_object([this](JsonWriter& json) {
    json.field("status", status_);
    json.field("buffers", problem_.buffers());
    json.key("pools").spaced_list(pools_, [&](const PoolReplays& pool) {
      json.object([&] {
        json.field("name", valid_utf8(problem_.pool(pool.pool).name));
        json.field("capacity", pool.capacity);
        json.field("load", pool.replays[0].load);
        json.key("allocators").spaced_list([&] { pool.write_allocators(json); });
      });
    });
  });
}

}  // namespace snugfit
