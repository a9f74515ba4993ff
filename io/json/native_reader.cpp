#include <algorithm>

#include "io/json/json_fields.h"
#include "io/json/native_format.h"
#include "io/name_index.h"
#include "io/problem_columns.h"
#include "io/stored_options.h"
#include "io/text/numbers.h"

namespace snugfit {
namespace {

Bytes bytes_or(JsonValue object, std::string_view key, Bytes otherwise) {
  const std::optional<JsonValue> value = object.given(key);
  return value ? bytes_in(*value) : otherwise;
}

Interval interval_in(JsonValue value) {
  const JsonItems ends = value.items(2, 2);
  const Interval interval{ends[0].integer(), ends[1].integer()};
  value.require(interval.lower <= interval.upper, "the interval ends before it starts");
  return interval;
}

ByteRange range_in(JsonValue value) {
  const JsonItems ends = value.items(2, 2);
  return {bytes_in(ends[0]), bytes_in(ends[1])};
}

Pool pool_in(JsonValue entry) {
  entry.allow({"name", "capacity", "base", "alignment", "reserved", "banks"});
  Pool pool{
      .name = name_in(entry["name"]), .base = bytes_or(entry, "base", 0), .alignment = bytes_or(entry, "alignment", 1)};
  if (const auto capacity = entry.given("capacity")) pool.capacity = bytes_in(*capacity, parse_capacity);
  for (const JsonValue range : entry.items_of("reserved")) pool.reserved.push_back(range_in(range));
  if (const auto banks = entry.given("banks")) {
    banks->allow({"size", "count"});
    pool.banks = {bytes_in((*banks)["size"]), (*banks)["count"].integer(1)};
  }
  return pool;
}

PoolIndex pool_named(JsonValue name, const std::vector<Pool>& pools) {
  const auto pool = std::ranges::find(pools, name_in(name), &Pool::name);
  if (pool == pools.end()) name.fail("there is no pool " + excerpt(name_in(name)));
  return static_cast<PoolIndex>(pool - pools.begin());
}

void append_allowed_pools(JsonValue buffer, Problem& problem) {
  const std::vector<Pool>& pools = problem.pools;
  const std::optional<JsonValue> value = buffer.given("pool");
  if (!value) return buffer.require(pools.size() <= 1, "the field 'pool' is missing, and there are several pools");
  std::vector<PoolIndex> allowed;
  for (const JsonValue name : value->is_list() ? value->items(1, kMaxPools) : value->alone()) {
    allowed.push_back(pool_named(name, pools));
  }
  value->require(pools.size() > 1 || allowed.size() == 1, "a pool is allowed twice");
  if (pools.size() > 1) problem.allowed_pools.push_back(std::move(allowed));
}

void append_times(JsonValue entry, Problem& problem) {
  const std::size_t buffer = problem.lower.size();
  const std::size_t first_gap = problem.gaps.size();
  if (const JsonValue live = entry["live"]; live.items(1)[0].is_list()) {
    std::vector<Interval> intervals(live.items().size());
    std::ranges::transform(live.items(), intervals.begin(), interval_in);
    append_lifetime(problem, intervals);
  } else {
    Interval only = interval_in(live);
    append_lifetime(problem, {&only, 1});
  }
  for (const JsonValue gap : entry.items_of("gaps")) {
    gap.allow({"during", "holds"});
    const auto [lower, upper] = interval_in(gap["during"]);
    const std::optional<JsonValue> holds = gap.given("holds");
    const auto [low, high] = holds ? range_in(*holds) : ByteRange{};
    problem.gaps.push_back({buffer, lower, upper, low, high});
  }
  sort_gaps(std::span(problem.gaps).subspan(first_gap));
}

void append_buffer(JsonValue entry, Problem& problem) {
  entry.allow({"id", "live", "size", "alignment", "pool", "pin", "hint", "hint_pool", "exclusive", "gaps"});
  const std::size_t buffer = problem.buffers();
  problem.names.push_back(name_in(entry["id"]));
  append_times(entry, problem);
  problem.size.push_back(bytes_in(entry["size"]));
  append_optional(problem.alignment, buffer, bytes_or(entry, "alignment", 1), 1);
  append_optional(problem.pin, buffer, bytes_or(entry, "pin", kNoOffset), kNoOffset);
  append_optional(problem.hint, buffer, bytes_or(entry, "hint", kNoOffset), kNoOffset);
  const std::optional<JsonValue> hint_pool = entry.given("hint_pool");
  append_optional(problem.hint_pool, buffer, hint_pool ? pool_named(*hint_pool, problem.pools) : -1, -1);
  append_allowed_pools(entry, problem);
  if (const auto exclusive = entry.given("exclusive"); exclusive && exclusive->boolean()) {
    problem.exclusive.push_back(buffer);
  }
}

void read_relations(JsonValue root, const NameIndex& index, Problem& problem) {
  const auto buffer_in = [&index](JsonValue name) {
    const std::optional<std::size_t> buffer = index.find(name_in(name));
    if (!buffer) name.fail("there is no buffer " + excerpt(name_in(name)));
    return *buffer;
  };
  const auto pair_in = [&](JsonValue value) {
    const JsonItems names = value.items(2, 2);
    return BufferPair{buffer_in(names[0]), buffer_in(names[1])};
  };
  for (const JsonValue alias : root.items_of("aliases", kMaxPairs)) {
    alias.allow({"buffer", "base", "displacement"});
    problem.aliases.push_back(
        {buffer_in(alias["buffer"]), buffer_in(alias["base"]), bytes_or(alias, "displacement", 0)});
  }
  for (const JsonValue pair : root.items_of("separations", kMaxPairs)) problem.separations.push_back(pair_in(pair));
  for (const JsonValue pair : root.items_of("exclusions", kMaxPairs)) problem.exclusions.push_back(pair_in(pair));
  for (const JsonValue penalty : root.items_of("penalties", kMaxPairs)) {
    const JsonItems parts = penalty.items(2, 3);
    problem.penalties.push_back(
        {buffer_in(parts[0]), buffer_in(parts[1]), parts.size() == 3 ? parts[2].integer(0) : 1});
  }
}

std::chrono::duration<double> duration_in(JsonValue value) {
  try {
    if (value.is_text()) return parse_duration(value.view());
  } catch (const BadValue& error) {
    value.fail(error.what());
  }
  value.require(value.number() >= 0, "the time is negative");
  return std::min(std::chrono::duration<double>(value.number()), kLongestDuration);
}

void read_option(JsonValue value, bool& flag) { flag = value.boolean(); }
void read_option(JsonValue value, std::uint64_t& seed) { seed = value.natural(); }
void read_option(JsonValue value, std::optional<std::chrono::duration<double>>& limit) { limit = duration_in(value); }
void read_option(JsonValue value, std::optional<std::int64_t>& limit) {
  limit = value.key() == "capacity" ? bytes_in(value, parse_capacity) : value.integer(0);
}
void read_option(JsonValue disabled, Rules& rules) {
  std::array<std::string_view, kRuleSwitches.size()> names;
  std::ranges::transform(kRuleSwitches, names.begin(), &RuleSwitch::name);
  for (const JsonValue name : disabled.items()) rules.*kRuleSwitches[name.choice(names)].enabled = false;
}

Options options_in(JsonValue entry) {
  Options options;
  std::vector<std::string_view> names;
  for_each_stored_option(options, [&](const char* name, const auto& /*field*/) { names.emplace_back(name); });
  entry.allow(names);
  for_each_stored_option(options, [&](const char* name, auto& field) {
    if (const auto value = entry.given(name)) read_option(*value, field);
  });
  return options;
}

}  // namespace

ProblemFile read_native_problem(JsonDocument& document) {
  document.allow_whole_floats();
  const JsonValue root = document.root();
  require_version(root, "snugfit");
  root.allow({"snugfit", "$schema", "pools", "buffers", "aliases", "separations", "exclusions", "penalties",
              "objective", "options"});
  ProblemFile file;
  Problem& problem = file.problem;
  for (const JsonValue entry : root.items_of("pools", kMaxPools)) {
    Pool pool = pool_in(entry);
    entry.require(std::ranges::count(problem.pools, pool.name, &Pool::name) == 0, "an earlier pool has this name");
    problem.pools.push_back(std::move(pool));
  }
  const JsonItems buffers = root["buffers"].items(0, kMaxBuffers);
  reserve_buffers(problem, buffers.size());
  for (const JsonValue entry : buffers) append_buffer(entry, problem);
  const NameIndex index(problem.names);
  if (const auto repeat = index.first_repeat()) {
    buffers[repeat->second].fail("id " + excerpt(problem.names[repeat->second]) + " repeats buffers[" +
                                 std::to_string(repeat->first) + "]");
  }
  read_relations(root, index, problem);
  for (const JsonValue term : root.items_of("objective")) {
    problem.objective.push_back(static_cast<Term>(term.choice(kTermNames)));
  }
  if (const auto options = root.given("options")) file.options = options_in(*options);
  validate_in(problem, root, buffers);
  return file;
}

}  // namespace snugfit
