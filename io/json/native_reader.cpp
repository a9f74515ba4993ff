#include <fmt/core.h>

#include <algorithm>

#include "io/json/json_fields.h"
#include "io/json/native_format.h"
#include "io/name_index.h"
#include "io/problem_columns.h"
#include "io/stored_options.h"
#include "io/text/numbers.h"
#include "io/text/text.h"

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

void append_live(JsonValue live, Problem& problem) {
  if (live.items(1)[0].is_list()) {
    std::vector<Interval> intervals(live.items().size());
    std::ranges::transform(live.items(), intervals.begin(), interval_in);
    append_lifetime(problem, intervals);
  } else {
    Interval only = interval_in(live);
    append_lifetime(problem, {&only, 1});
  }
}

// The buffer that is being read.
std::string last_name(const Problem& problem) { return excerpt(problem.names[problem.names.size() - 1]); }

void append_clock(JsonValue clock, std::vector<Time>& entries, Problem& problem) {
  const JsonItems times = clock.items(1, kMaxStreams);
  if (!problem.has_clocks()) problem.clocks.streams = times.size();
  if (times.size() != problem.clocks.streams) {
    clock.fail(fmt::format("clocks of different lengths: this one, of buffer {}, has {}, but the first, of {}, has {}",
                           last_name(problem), counted(times.size(), "time"), excerpt(problem.names[0]),
                           problem.clocks.streams));
  }
  for (const JsonValue time : times) entries.push_back(time.integer());
}

// All buffers have `live`, or all have `clocks`, or the problem is a graph and none has either.
void append_times(JsonValue entry, bool is_graph, Problem& problem) {
  const std::optional<JsonValue> live = entry.given("live");
  const std::optional<JsonValue> clocks = entry.given("clocks");
  const auto refuse = [&](const std::optional<JsonValue>& field, const char* cause) {
    if (field)
      field->fail(fmt::format("buffer {} cannot have '{}', since {}", last_name(problem), field->key(), cause));
  };
  if (is_graph) {
    refuse(live ? live : clocks, "a graph's lifetimes come from its operators");
  } else if (problem.has_clocks() || (clocks && problem.lower.empty())) {
    refuse(live, "this problem's lifetimes are given as 'clocks'");
    const JsonValue ends = entry["clocks"];
    ends.allow({"lower", "upper"});
    append_clock(ends["lower"], problem.clocks.lower, problem);
    append_clock(ends["upper"], problem.clocks.upper, problem);
  } else {
    refuse(clocks, "this problem's lifetimes are given as 'live'");
    append_live(live ? *live : entry["live"], problem);
  }
}

void append_gaps(JsonValue entry, std::size_t first_gap, Problem& problem) {
  for (const JsonValue gap : entry.items_of("gaps")) {
    gap.allow({"during", "holds"});
    const auto [lower, upper] = interval_in(gap["during"]);
    const std::optional<JsonValue> holds = gap.given("holds");
    const auto [low, high] = holds ? range_in(*holds) : ByteRange{};
    problem.gaps.push_back({problem.buffers(), lower, upper, low, high});
  }
  sort_gaps(std::span(problem.gaps).subspan(first_gap));
}

bool is_negative(JsonValue value) { return !value.is_text() && value.number() < 0; }

Cost spill_cost_in(JsonValue entry, const Problem& problem) {
  const std::optional<JsonValue> cost = entry.given("spill_cost");
  if (cost && is_negative(*cost)) {
    cost->fail(fmt::format("the cost {} of buffer {} is negative", cost->spelling(), last_name(problem)));
  }
  return cost ? bytes_in(*cost) : -1;
}

void append_buffer(JsonValue entry, bool is_graph, Problem& problem) {
  entry.allow({"id", "live", "size", "alignment", "pool", "pin", "hint", "hint_pool", "exclusive", "gaps", "clocks",
               "spill_cost"});
  const std::size_t buffer = problem.buffers();
  const std::size_t first_gap = problem.gaps.size();
  problem.names.push_back(name_in(entry["id"]));
  append_times(entry, is_graph, problem);
  append_gaps(entry, first_gap, problem);
  problem.size.push_back(bytes_in(entry["size"]));
  append_optional(problem.alignment, buffer, bytes_or(entry, "alignment", 1), 1);
  append_optional(problem.pin, buffer, bytes_or(entry, "pin", kNoOffset), kNoOffset);
  append_optional(problem.hint, buffer, bytes_or(entry, "hint", kNoOffset), kNoOffset);
  const std::optional<JsonValue> hint_pool = entry.given("hint_pool");
  append_optional(problem.hint_pool, buffer, hint_pool ? pool_named(*hint_pool, problem.pools) : -1, -1);
  append_optional(problem.spill_cost, buffer, spill_cost_in(entry, problem), -1);
  append_allowed_pools(entry, problem);
  if (const auto exclusive = entry.given("exclusive"); exclusive && exclusive->boolean()) {
    problem.exclusive.push_back(buffer);
  }
}

// The ids of the buffers, or of the operators.
class Ids {
 public:
  // `names` are those of the `entries`, and must outlive this. Refuses a repeated one.
  Ids(const Names& names, const JsonItems& entries, const char* kind) : index_(names), kind_(kind) {
    if (const auto repeat = index_.first_repeat()) {
      entries[repeat->second].fail(
          fmt::format("id {} repeats {}s[{}]", excerpt(names[repeat->second]), kind, repeat->first));
    }
  }

  // `user` is the id of the operator that gives the name, if one does.
  std::size_t operator()(JsonValue name, std::string_view user = {}) const {
    const std::optional<std::size_t> found =
        name.is_text() ? index_.find(name.filled_view()) : index_.find(name_in(name));
    if (found) return *found;
    name.fail(fmt::format("there is no {} {}{}", kind_, excerpt(name_in(name)),
                          user.empty() ? "" : ", which operator " + excerpt(user) + " names"));
  }

  [[nodiscard]] std::vector<std::size_t> all(const JsonItems& names, std::string_view user = {}) const {
    std::vector<std::size_t> positions;
    positions.reserve(names.size());
    for (const JsonValue name : names) positions.push_back((*this)(name, user));
    return positions;
  }

 private:
  NameIndex index_;
  const char* kind_;
};

std::vector<MayShare> sharing_in(const JsonItems& entries, const Ids& buffer_in, std::string_view user = {}) {
  std::vector<MayShare> sharing;
  for (const JsonValue entry : entries) {
    const JsonItems parts = entry.items(2, 3);
    MayShare& pair = sharing.emplace_back(MayShare{buffer_in(parts[0], user), buffer_in(parts[1], user)});
    if (parts.size() == 2 || parts[2].is_null()) continue;
    if (is_negative(parts[2])) {
      entry.fail(fmt::format("the distance {} between {} and {} is negative", parts[2].spelling(),
                             excerpt(name_in(parts[0])), excerpt(name_in(parts[1]))));
    }
    pair.distance = bytes_in(parts[2]);
  }
  return sharing;
}

Graph graph_in(const JsonItems& operators, const JsonItems& outputs, const Ids& buffer_in) {
  Names names;
  for (const JsonValue entry : operators) {
    entry.allow({"id", "reads", "writes", "in_place", "after", "stream"});
    names.push_back(name_in(entry["id"]));
  }
  const Ids operator_in(names, operators, "operator");
  Graph graph{{}, buffer_in.all(outputs)};
  graph.operators.reserve(operators.size());
  for (const JsonValue entry : operators) {
    const std::string_view name = names[graph.operators.size()];
    const std::optional<JsonValue> stream = entry.given("stream");
    graph.operators.push_back({.name = std::string(name),
                               .reads = buffer_in.all(entry.items_of("reads"), name),
                               .writes = buffer_in.all(entry.items_of("writes"), name),
                               .in_place = sharing_in(entry.items_of("in_place"), buffer_in, name),
                               .after = operator_in.all(entry.items_of("after"), name),
                               .stream = stream ? stream->integer() : 0});
  }
  return graph;
}

void read_relations(JsonValue root, const Ids& buffer_in, Problem& problem) {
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
  problem.may_share = sharing_in(root.items_of("may_share", kMaxPairs), buffer_in);
  for (const JsonValue arms : root.items_of("branches", kMaxPairs)) {
    Branch& branch = problem.branches.emplace_back();
    for (const JsonValue arm : arms.items()) branch.push_back(buffer_in.all(arm.items(0, kMaxPairs)));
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
              "may_share", "branches", "operators", "outputs", "objective", "options"});
  ProblemFile file;
  Problem& problem = file.problem;
  for (const JsonValue entry : root.items_of("pools", kMaxPools)) {
    Pool pool = pool_in(entry);
    entry.require(std::ranges::count(problem.pools, pool.name, &Pool::name) == 0, "an earlier pool has this name");
    problem.pools.push_back(std::move(pool));
  }
  const JsonItems buffers = root["buffers"].items(0, kMaxBuffers);
  reserve_buffers(problem, buffers.size());
  const JsonItems operators = root.items_of("operators", kMaxBuffers);
  for (const JsonValue entry : buffers) append_buffer(entry, !operators.empty(), problem);
  const Ids buffer_in(problem.names, buffers, "buffer");
  read_relations(root, buffer_in, problem);
  problem.graph = graph_in(operators, root.items_of("outputs", kMaxPairs), buffer_in);
  for (const JsonValue term : root.items_of("objective")) {
    problem.objective.push_back(static_cast<Term>(term.choice(kTermNames)));
  }
  if (const auto options = root.given("options")) file.options = options_in(*options);
  validate_in(problem, root, buffers);
  return file;
}

}  // namespace snugfit
