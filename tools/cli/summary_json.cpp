#include "io/json/json_writer.h"
#include "tools/cli/summary.h"
#include "tools/metrics/layout.h"

namespace snugfit::cli {
namespace {

template <class Value>
std::optional<Value> only_if(bool present, Value value) {
  return present ? std::optional(std::move(value)) : std::nullopt;
}

void object_if(JsonWriter& json, std::string_view key, bool present, const auto& fill) {
  json.key(key);
  present ? json.object(fill) : json.value(std::nullopt);
}

// Ids need not be UTF-8, but JSON must be.
void write_ids(JsonWriter& json, std::string_view key, const Problem& problem,
               const std::vector<std::size_t>& buffers) {
  json.key(key).list(buffers, [&](std::size_t buffer) { json.value(valid_utf8(problem.name_of(buffer))); });
}

void write_pool(JsonWriter& json, const Problem& problem, PoolIndex index, std::optional<Bytes> peak,
                std::optional<Bytes> limit) {
  const Pool& pool = problem.pool(index);
  json.field("name", pool.name);
  json.field("capacity", problem.capacity_of(index, limit));
  json.field("peak", peak);
  if (!pool.banks) return;
  json.key("banks").object([&] {
    json.field("size", pool.banks->size);
    json.field("count", pool.banks->count);
  });
}

void write_shortfall(JsonWriter& json, const Problem& problem, const Shortfall& pool) {
  const bool is_named = pool.pool != Shortfall::kAllPools && !problem.pools.empty();
  json.field("pool", is_named ? std::optional(problem.pools[pool.pool].name) : std::nullopt);
  json.field("capacity", pool.capacity);
  json.field("short_by", pool.short_by());
  json.field("needed", pool.needed);
  json.field("enough", pool.enough);
  json.field("time", pool.time);
  json.field("load", pool.load);
  json.field("reserved", pool.reserved);
  write_ids(json, "live", problem, pool.live);
  json.field("running", pool.running ? std::optional(problem.graph.name_of(*pool.running)) : std::nullopt);
}

void write_explanation(JsonWriter& json, const Problem& problem, const Explanation& why) {
  object_if(json, "contradiction", static_cast<bool>(why.contradiction), [&] {
    json.field("text", valid_utf8(why.contradiction.text));
    write_ids(json, "buffers", problem, why.contradiction.buffers);
  });
  json.key("shortfalls").list(why.shortfalls, [&](const Shortfall& pool) {
    json.object([&] { write_shortfall(json, problem, pool); });
  });
  object_if(json, "conflict", !why.conflict.empty(), [&] {
    write_ids(json, "buffers", problem, why.conflict);
    json.field("irreducible", why.conflict_is_irreducible);
  });
  object_if(json, "spill", !why.spill.empty(), [&] {
    write_ids(json, "buffers", problem, why.spill);
    json.field("bytes", why.spill_bytes);
    json.field("cost", why.spill_cost);
    json.field("least", why.spill_is_least);
    json.field("fewest", why.fewest.empty() && why.fewest_is_least);
  });
  object_if(json, "fewest", !why.fewest.empty(), [&] {
    write_ids(json, "buffers", problem, why.fewest);
    json.field("bytes", why.fewest_bytes);
    json.field("cost", why.fewest_cost);
    json.field("fewest", why.fewest_is_least);
  });
  json.field("reordered_peak", why.reordered_peak);
  json.field("over_capacity_peak", why.over_capacity ? std::optional(why.over_capacity->peak) : std::nullopt);
}

void write_stats(JsonWriter& json, const SearchStats& stats) {
  json.field("parallelism", stats.parallelism());
  json.key("methods").list(stats.methods, [&](const MethodStats& method) {
    json.object([&] {
      json.field("name", method.name);
      json.field("work", method.work());
      json.field("calls", method.calls);
      json.field("gains", method.gains);
    });
  });
}

}  // namespace

void SolveSummary::write_fields(JsonWriter& json) const {
  json.field("status", name_of(result.status));
  json.field("peak", only_if(result.has_plan(), result.peak));
  json.field("lower_bound", result.lower_bound);
  json.field("load", result.load);
  json.field("waste", result.has_plan() ? waste_of(result.peak, result.load) : std::nullopt);
  json.field("capacity", problem.pool_count() == 1 ? problem.capacity_of(0, capacity) : capacity);
  json.field("buffers", problem.buffers());
  json.field("pinned", pinned());
  if (problem.has_graph()) {
    json.field("operators", problem.graph.operators.size());
    json.field("moved", only_if(result.has_plan(), moved()));
    json.field("given_load", only_if(reorder, result.given_load));
    const auto write_id = [&](std::size_t step) { json.value(problem.graph.name_of(step)); };
    json.key("order");
    result.has_plan() ? json.list(result.order, write_id) : json.value(std::nullopt);
  }
  object_if(json, "objective", !result.objective.empty(), [&] {
    for (const TermResult& term : result.objective) json.field(name_of(term.term), term.value);
  });
  object_if(json, "objective_bounds", !result.objective.empty(), [&] {
    for (const TermResult& term : result.objective) json.field(name_of(term.term), term.bound);
  });
  json.key("pools").list([&] {
    for (PoolIndex pool = 0; pool < std::ssize(problem.pools); ++pool) {
      json.object([&] {
        const PoolResult& use = result.by_pool[pool];
        write_pool(json, problem, pool, only_if(result.has_plan(), use.peak), capacity);
        json.field("lower_bound", use.lower_bound);
        json.field("load", use.load);
      });
    }
  });
  json.field("solve_seconds", seconds);
  json.field("stop", name_of(result.stop));
  json.field("work", result.work);
  json.field("reproducible", is_reproducible(result.stop));
  json.field("contradiction", only_if(static_cast<bool>(result.contradiction), valid_utf8(result.contradiction.text)));
  object_if(json, "explanation", explanation.has_value(), [&] { write_explanation(json, problem, *explanation); });
  if (stats) json.key("stats").object([&] { write_stats(json, result.stats); });
}

std::string SolveSummary::json() const {
  return packed_json_object([this](JsonWriter& json) { write_fields(json); });
}

std::string CheckSummary::json() const {
  const bool valid = !result.fault;
  return packed_json_object([&](JsonWriter& json) {
    json.field("status", valid ? "valid" : "invalid");
    json.field("fault", only_if(!valid, valid_utf8(result.fault.value_or(""))));
    json.field("peak", only_if(valid, result.peak));
    json.field("load", only_if(knows_load(), result.load));
    json.field("waste", valid && knows_load() ? waste_of(result.peak, result.load) : std::nullopt);
    json.field("buffers", problem.buffers());
    object_if(json, "objective", valid, [&] {
      for (const Term term : objective_of(problem, capacity, false).terms)
        json.field(name_of(term), result.values[term]);
    });
    json.key("pools").list([&] {
      for (PoolIndex pool = 0; valid && pool < std::ssize(problem.pools); ++pool) {
        json.object([&] { write_pool(json, problem, pool, result.pool_peaks[pool], capacity); });
      }
    });
  });
}

}  // namespace snugfit::cli
