#include "tools/compare/simulation.h"

#include "cpu/threads/scheduler.h"
#include "io/json/json_text.h"
#include "tools/compare/runs.h"
#include "tools/report/markup.h"
#include "tools/simulate/projection.h"

namespace snugfit {

Simulation::Simulation(const Problem& problem, Options options, Bytes granule) : problem_(problem) {
  options.minimize = true;
  const Result result = solve(problem, options);
  status_ = name_of(result.status);
  const std::vector<Problem> projections = project(problem, result.pools);
  std::vector<Layout> layouts;
  if (result.has_plan()) layouts = layouts_of(problem, result.offsets, result.pools, options.capacity);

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
  std::string text = fmt::format("{}load {}{}, static plan {}\n", name.empty() ? "" : "pool " + json_text(name) + ": ",
                                 short_bytes(pool.replays[0].load),
                                 pool.capacity ? ", capacity " + short_bytes(*pool.capacity) : "", status_);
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

std::string Simulation::json() const {
  const auto pool_json = [&](const PoolReplays& pool) {
    std::vector<std::string> rows;
    const auto add = [&](std::string_view name, const Replay& replay) {
      const Usage& usage = replay.at_peak;
      rows.push_back(fmt::format(
          R"({{"name":"{}","peak":{},"waste":{},"plan_saves":{},"peak_time":{},"internal":{},"external":{},)"
          R"("largest_free":{},"utilisation":{},"requests":{},"failures":{},"failure_rate":{},"bytes_moved":{}}})",
          name, replay.peak, number_or(replay.waste(), "null"), number_or(pool.saving(replay), "null"), usage.time,
          usage.internal(), usage.external(), usage.largest_free, usage.utilisation(), replay.requests, replay.failures,
          replay.failure_rate(), replay.moved));
    };
    if (pool.plan) add(kOwnAlgorithm, *pool.plan);
    for (std::size_t at = 0; at < pool.replays.size(); ++at) add(allocator_kinds()[at].name, pool.replays[at]);
    return fmt::format(R"({{"name":{},"capacity":{},"load":{},"allocators":{}}})",
                       json_text(problem_.pool(pool.pool).name), number_or(pool.capacity, "null"), pool.replays[0].load,
                       json_list(rows, std::identity()));
  };
  return fmt::format("{{\"status\":\"{}\",\"buffers\":{},\"pools\":{}}}\n", status_, problem_.buffers(),
                     json_list(pools_, pool_json));
}

}  // namespace snugfit
