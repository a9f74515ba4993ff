#include "python/native/from_python.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "api/bindings.h"
#include "io/stored_options.h"
#include "io/text/numbers.h"
#include "io/text/text.h"
#include "python/native/gil.h"

namespace snugfit::python {
namespace {

// Each row has at least `least` integers, and takes the rest from `defaults`.
template <class Add>
void each_row(nb::handle owner, const char* field, std::size_t least, std::initializer_list<std::int64_t> defaults,
              Add add) {
  each_list(owner.attr(field), field, [&](Integers& row) {
    if (row.size() < least || row.size() > least + defaults.size()) {
      refuse_value(nb::cast(row), field, "of the right length");
    }
    row.insert(row.end(), defaults.begin() + (row.size() - least), defaults.end());
    add(row);
  });
}

// Stands for None where the model's own -1 would let a caller's negative number pass for it.
constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();

std::vector<MayShare> sharing_of(nb::handle rows, const char* field) {
  std::vector<MayShare> sharing;
  const auto add = [&](const Integers& row) {
    if (row.size() < 2 || row.size() > 3) refuse_value(nb::cast(row), field, "of the right length");
    const bool has_distance = row.size() == 3 && row[2] != kNone;
    if (has_distance && row[2] < 0) refuse_value(nb::cast(row), field, "valid: its distance is negative");
    sharing.push_back({position(row[0]), position(row[1]), has_distance ? row[2] : MayShare::kSameOffset});
  };
  each_list(rows, field, add, kNone);
  return sharing;
}

void read_spill_costs(nb::handle costs, Problem& problem) {
  problem.spill_cost = column_of(costs, "spill_cost", kNone);
  for (std::size_t buffer = 0; Cost & cost : problem.spill_cost) {
    if (cost < 0 && cost != kNone) {
      throw InvalidProblem("spill_cost: buffer " + std::to_string(buffer) + " has the negative cost " +
                           std::to_string(cost) + "; None stands for its size");
    }
    cost = std::max<Cost>(cost, -1);
    ++buffer;
  }
}

bool holds_clocks(nb::handle times) {
  if (PySequence_Check(times.ptr()) == 0 || nb::isinstance<nb::str>(times)) return false;
  if (!is_plain_sequence(times)) return nb::getattr(times, "ndim", nb::none()).equal(nb::int_(2));
  if (nb::len(times) == 0) return false;
  const nb::object first = times[0];
  return is_plain_sequence(first) ||
         (PyLong_CheckExact(first.ptr()) == 0 && nb::getattr(first, "ndim", nb::none()).equal(nb::int_(1)));
}

// The first clock of all sets `streams`.
Integers clocks_of(nb::handle times, const char* field, std::size_t& streams) {
  Integers entries;
  std::size_t buffer = 0;
  each_list(times, field, [&](const Integers& clock) {
    if (streams == 0) streams = clock.size();
    if (clock.empty() || clock.size() != streams) {
      throw InvalidProblem(std::string(field) + ": the clock of buffer " + std::to_string(buffer) + " has " +
                           counted(clock.size(), "time") + ", but each needs one for each stream" +
                           (streams == 0 ? "" : ", and the first has " + std::to_string(streams)));
    }
    entries.insert(entries.end(), clock.begin(), clock.end());
    ++buffer;
  });
  return entries;
}

void read_times(nb::handle lower, nb::handle upper, Problem& problem) {
  if (holds_clocks(lower)) {
    problem.clocks.lower = clocks_of(lower, "lower", problem.clocks.streams);
    problem.clocks.upper = clocks_of(upper, "upper", problem.clocks.streams);
  } else {
    problem.lower = column_of(lower, "lower");
    problem.upper = column_of(upper, "upper");
  }
}

Operator operator_of(nb::handle row) {
  if (!nb::isinstance<nb::tuple>(row) || nb::len(row) != 6) refuse_type(row, "operators", "an Operator");
  const auto fields = nb::borrow<nb::tuple>(row);
  return {.name = std::string(text_in(fields[0], "an operator's name")),
          .reads = positions_of(fields[1], "an operator's reads"),
          .writes = positions_of(fields[2], "an operator's writes"),
          .in_place = sharing_of(fields[3], "an operator's in_place"),
          .after = positions_of(fields[4], "an operator's after"),
          .stream = integer_of(fields[5], "an operator's stream")};
}

Pool pool_of(nb::handle object) {
  Pool pool{.name = std::string(text_in(object.attr("name"), "a pool's name")),
            .base = integer_of(object.attr("base"), "a pool's base"),
            .alignment = integer_of(object.attr("alignment"), "a pool's alignment")};
  if (const nb::object capacity = object.attr("capacity"); !capacity.is_none()) {
    pool.capacity = integer_of(capacity, "a pool's capacity");
  }
  each_row(object, "reserved", 2, {}, [&](const Integers& row) { pool.reserved.push_back({row[0], row[1]}); });
  if (const Integers banks = column_of(object.attr("banks"), "banks"); !banks.empty()) {
    if (banks.size() != 2) refuse_value(object.attr("banks"), "banks", "a size and a count");
    pool.banks = {banks[0], banks[1]};
  }
  return pool;
}

void read_relations(nb::handle object, Problem& problem) {
  each_row(object, "gaps", 3, {0, 0}, [&](const Integers& row) {
    problem.gaps.push_back({position(row[0]), row[1], row[2], row[3], row[4]});
  });
  sort_gaps(problem);
  each_row(object, "aliases", 2, {0}, [&](const Integers& row) {
    problem.aliases.push_back({position(row[0]), position(row[1]), row[2]});
  });
  each_row(object, "penalties", 2, {1}, [&](const Integers& row) {
    problem.penalties.push_back({position(row[0]), position(row[1]), row[2]});
  });
  each_row(object, "separations", 2, {}, [&](const Integers& row) {
    problem.separations.push_back({position(row[0]), position(row[1])});
  });
  each_row(object, "exclusions", 2, {}, [&](const Integers& row) {
    problem.exclusions.push_back({position(row[0]), position(row[1])});
  });
  problem.exclusive = selection_of(object.attr("exclusive"), "exclusive", problem.buffers());
  problem.may_share = sharing_of(object.attr("may_share"), "may_share");
  each_item(object.attr("branches"), "branches", [&](nb::handle arms) {
    Branch& branch = problem.branches.emplace_back();
    each_item(arms, "branches", [&](nb::handle arm) { branch.push_back(positions_of(arm, "branches")); });
  });
}

template <class Enum, std::size_t kCount>
Enum enum_of(nb::handle value, const char* field, const std::array<const char*, kCount>& names, const char* wanted) {
  const auto found = std::ranges::find(names, text_in(value, field));
  if (found == names.end()) throw std::invalid_argument(complaint(value, field, wanted));
  return static_cast<Enum>(found - names.begin());
}

void read_option(nb::handle value, const char* /*name*/, bool& flag) { flag = static_cast<bool>(nb::bool_(value)); }
void read_option(nb::handle value, const char* name, std::optional<std::int64_t>& limit) {
  limit = count_of(value, name);
}
void read_option(nb::handle value, const char* name, std::uint64_t& seed) {
  if (!nb::try_cast(value, seed)) refuse_type(value, name, "an unsigned 64-bit integer");
}
void read_option(nb::handle value, const char* name, std::optional<std::chrono::duration<double>>& limit) {
  const double seconds = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred()) refuse_type(value, name, "a number of seconds");
  if (!(seconds >= 0)) throw std::invalid_argument(complaint(value, name, "in range"));
  limit = std::min(std::chrono::duration<double>(seconds), kLongestDuration);
}
void read_option(nb::handle disabled, const char* name, Rules& rules) {
  each_item(disabled, name,
            [&](nb::handle rule) { require_rule(rules, text_in(rule, name), "a search rule") = false; });
}

// None leaves an option at its default.
void set_option(Options& options, std::string_view name, nb::handle value) {
  const auto is = [&](std::string_view known) { return name == known && !value.is_none(); };
  for_each_stored_option(options, [&](const char* known, auto& field) {
    if (is(known)) read_option(value, known, field);
  });
  if (is("threads")) options.threads = static_cast<int>(count_of(value, "threads", std::numeric_limits<int>::max()));
  if (is("device")) {
    options.device = enum_of<Device>(value, "device", std::array{"auto", "cpu", "gpu"}, "auto, cpu or gpu");
  }
  if (is("on_progress")) {
    options.on_progress = [value](const Progress& now) { call_with_gil(value, now); };
  }
}

}  // namespace

std::vector<PoolIndex> pool_indexes_of(nb::handle values, const char* field, std::optional<std::int64_t> for_none) {
  std::vector<PoolIndex> pools;
  for (const std::int64_t pool : column_of(values, field, for_none)) {
    pools.push_back(static_cast<PoolIndex>(std::clamp<std::int64_t>(pool, -2, kMaxPools)));
  }
  return pools;
}

Problem problem_of(nb::handle object) {
  Problem problem;
  read_times(object.attr("lower"), object.attr("upper"), problem);
  problem.size = column_of(object.attr("size"), "size");
  problem.pin = column_of(object.attr("pin"), "pin", kNoOffset);
  problem.hint = column_of(object.attr("hint"), "hint", kNoOffset);
  problem.hint_pool = pool_indexes_of(object.attr("hint_pool"), "hint_pool", -1);
  if (const nb::object alignment = object.attr("alignment"); !alignment.is_none()) {
    problem.alignment = PySequence_Check(alignment.ptr()) != 0
                            ? column_of(alignment, "alignment", 1)
                            : Integers(problem.buffers(), integer_of(alignment, "alignment"));
  }
  each_item(object.attr("names"), "names", [&](nb::handle name) {
    problem.names.push_back(PyUnicode_CheckExact(name.ptr()) ? text_in(name, "names")
                                                             : text_in(nb::str(name), "names"));
  });
  each_item(object.attr("pools"), "pools", [&](nb::handle pool) {
    if (!nb::hasattr(pool, "reserved")) refuse_type(pool, "pools", "a Pool");
    problem.pools.push_back(pool_of(pool));
  });
  each_item(object.attr("allowed_pools"), "allowed_pools",
            [&](nb::handle allowed) { problem.allowed_pools.push_back(pool_indexes_of(allowed, "allowed_pools")); });
  each_item(object.attr("objective"), "objective",
            [&](nb::handle term) { problem.objective.push_back(require_term(text_in(term, "objective"))); });
  read_spill_costs(object.attr("spill_cost"), problem);
  read_relations(object, problem);
  each_item(object.attr("operators"), "operators",
            [&](nb::handle row) { problem.graph.operators.push_back(operator_of(row)); });
  problem.graph.outputs = selection_of(object.attr("outputs"), "outputs", problem.buffers());
  return problem;
}

Options options_of(const nb::dict& keywords) {
  Options options;
  for (const auto [name, value] : keywords) set_option(options, text_in(name, "an option"), value);
  return options;
}

UpperBound upper_bound_of(nb::handle value) {
  if (value.is_none()) return UpperBound::kUnstated;
  return enum_of<bool>(value, "upper", std::array{"exclusive", "inclusive"}, "inclusive or exclusive")
             ? UpperBound::kInclusive
             : UpperBound::kExclusive;
}

Result verdict_of(nb::handle object) {
  Result result;
  result.status = enum_of<Status>(object.attr("status"), "status", kStatusNames, "a verdict");
  result.stop = enum_of<Stop>(object.attr("stop"), "stop", kStopNames, "a reason to stop");
  result.lower_bound = integer_of(object.attr("lower_bound"), "lower_bound");
  result.load = integer_of(object.attr("load"), "load");
  result.work = integer_of(object.attr("work"), "work");
  result.seconds = nb::cast<double>(object.attr("seconds"));
  each_row(object, "by_pool", 3, {}, [&](const Integers& row) { result.by_pool.push_back({row[0], row[1], row[2]}); });
  if (const nb::object contradiction = object.attr("contradiction"); !contradiction.is_none()) {
    result.contradiction.text = text_in(contradiction.attr("text"), "contradiction");
    result.contradiction.buffers = positions_of(contradiction.attr("buffers"), "contradiction");
  }
  return result;
}

}  // namespace snugfit::python
