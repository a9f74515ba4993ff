#include "python/native/from_python.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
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

using Integers = std::vector<std::int64_t>;

std::string complaint(nb::handle value, const char* field, const char* wanted) {
  return std::string(field) + ": " + excerpt(nb::repr(value).c_str()) + " is not " + wanted;
}

[[noreturn]] void refuse_type(nb::handle value, const char* field, const char* wanted) {
  PyErr_Clear();
  throw nb::type_error(complaint(value, field, wanted).c_str());
}

[[noreturn]] void refuse_value(nb::handle value, const char* field, const char* wanted) {
  PyErr_Clear();
  throw InvalidProblem(complaint(value, field, wanted));
}

// The name of a number's type, or of the type of an array's items.
std::string kind_of(nb::handle value) {
  if (PySequence_Check(value.ptr()) == 0) return Py_TYPE(value.ptr())->tp_name;
  if (nb::hasattr(value, "dtype")) return nb::str(nb::handle(nb::getattr(value, "dtype"))).c_str();
  const bool holds_floats =
      nb::getattr(value, "typecode", nb::getattr(value, "format", nb::none())).equal(nb::str("f"));
  return holds_floats ? "float32" : "";
}

bool is_truth_value(nb::handle value) {
  return PyLong_CheckExact(value.ptr()) == 0 && kind_of(value).find("bool") != std::string::npos;
}

// From here on, a float of this kind may be a larger integer rounded down.
double exact_range_of(std::string_view kind) {
  for (const auto& [ending, range] : {std::pair{"bfloat16", 0x1p8}, {"loat16", 0x1p11}, {"loat32", 0x1p24}}) {
    if (kind.ends_with(ending)) return range;
  }
  return 0x1p53;
}

// Whole floats pass, because sizes are often computed with `/`. `column_kind` is that of the array that held it.
std::int64_t integer_of(nb::handle value, const char* field, std::string_view column_kind = {}) {
  if (is_truth_value(value)) refuse_type(value, field, "an integer");
  int overflow = 0;
  const std::int64_t integer = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow != 0) refuse_value(value, field, "a 64-bit integer");
  if (integer != -1 || !PyErr_Occurred()) return integer;
  PyErr_Clear();
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred()) refuse_type(value, field, "an integer");
  if (number != std::trunc(number)) refuse_value(value, field, "an integer");
  if (std::abs(number) >= std::min(exact_range_of(kind_of(value)), exact_range_of(column_kind))) {
    refuse_value(value, field, "exact: a float of that size may have been rounded, so give an integer");
  }
  return static_cast<std::int64_t>(number);
}

std::int64_t count_of(nb::handle value, const char* field,
                      std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
  const std::int64_t count = integer_of(value, field);
  if (count < 0 || count > most) throw std::invalid_argument(complaint(value, field, "in range"));
  return count;
}

std::string_view text_in(nb::handle value, const char* field) {
  Py_ssize_t length = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &length);
  if (!text) refuse_type(value, field, "text");
  return {text, static_cast<std::size_t>(length)};
}

// Reading an item may run Python code that changes a list, so each is fetched afresh and held.
template <class Visit>
void each_item(nb::handle values, const char* field, Visit visit) {
  if (values.is_none()) return;
  if (PySequence_Check(values.ptr()) == 0 || nb::isinstance<nb::str>(values)) refuse_type(values, field, "a sequence");
  const nb::object items = nb::steal(PySequence_Fast(values.ptr(), field));
  if (!items.is_valid()) throw nb::python_error();
  for (Py_ssize_t at = 0; at < PySequence_Fast_GET_SIZE(items.ptr()); ++at) {
    visit(nb::borrow(PySequence_Fast_GET_ITEM(items.ptr(), at)));
  }
}

template <class Item>
std::optional<Integers> copy_array(const Py_buffer& array) {
  if (array.itemsize != sizeof(Item)) return std::nullopt;
  const Py_ssize_t width = array.ndim == 2 ? array.shape[1] : 1;
  const Py_ssize_t row_stride = array.strides ? array.strides[0] : width * array.itemsize;
  const Py_ssize_t stride = array.strides ? array.strides[array.ndim - 1] : array.itemsize;
  Integers integers(array.shape[0] * width);
  auto integer = integers.begin();
  for (Py_ssize_t row = 0; row < array.shape[0]; ++row) {
    for (Py_ssize_t column = 0; column < width; ++column) {
      Item item;
      std::memcpy(&item, static_cast<const char*>(array.buf) + row * row_stride + column * stride, sizeof item);
      if (!std::in_range<std::int64_t>(item)) return std::nullopt;
      *integer++ = static_cast<std::int64_t>(item);
    }
  }
  return integers;
}

// Row after row. Nothing unless it is an array of one of the usual integer types.
std::optional<Integers> array_of(nb::handle values, int dimensions) {
  Py_buffer array;
  if (PyObject_CheckBuffer(values.ptr()) == 0) return std::nullopt;
  if (PyObject_GetBuffer(values.ptr(), &array, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&array, PyBuffer_Release);
  const std::string_view format = array.ndim == dimensions && array.format ? array.format : "";
  if (format == "l" || format == "q") return copy_array<std::int64_t>(array);
  if (format == "L" || format == "Q") return copy_array<std::uint64_t>(array);
  if (format == "i") return copy_array<std::int32_t>(array);
  if (format == "I") return copy_array<std::uint32_t>(array);
  return std::nullopt;
}

bool is_plain_sequence(nb::handle values) {
  return PyList_Check(values.ptr()) != 0 || PyTuple_Check(values.ptr()) != 0;
}

// An array's buffer holds whatever lies under its mask.
void refuse_masked_entries(nb::handle values, const char* field) {
  if (std::string_view(Py_TYPE(values.ptr())->tp_name) == "numpy.ndarray" || !nb::hasattr(values, "filled")) return;
  if (!nb::bool_(nb::module_::import_("numpy.ma").attr("is_masked")(values))) return;
  throw InvalidProblem(std::string(field) + ": some entries are masked; say what they are, with filled()");
}

// Calls `visit` with each row's integers, in a vector that it may change.
template <class Visit>
void each_list(nb::handle rows, const char* field, Visit visit, std::optional<std::int64_t> for_none = std::nullopt) {
  Integers row;
  if (!rows.is_none() && !is_plain_sequence(rows)) {
    refuse_masked_entries(rows, field);
    if (const std::optional<Integers> cells = array_of(rows, 2); cells && !cells->empty()) {
      const std::ptrdiff_t width = std::ssize(*cells) / static_cast<std::ptrdiff_t>(nb::len(rows));
      for (auto cell = cells->begin(); cells->end() - cell >= width; cell += width) {
        row.assign(cell, cell + width);
        visit(row);
      }
      return;
    }
  }
  each_item(rows, field, [&](nb::handle item) {
    row = column_of(item, field, for_none);
    visit(row);
  });
}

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

// A negative position becomes one that validate() finds out of range.
std::size_t position(std::int64_t value) { return static_cast<std::size_t>(value); }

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
      throw InvalidProblem(buffer, "spill_cost: buffer " + std::to_string(buffer) + " has the negative cost " +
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
      throw InvalidProblem(buffer, std::string(field) + ": the clock of buffer " + std::to_string(buffer) + " has " +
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

// From positions, or from a truth value for each buffer.
std::vector<std::size_t> selection_of(nb::handle values, const char* field, std::size_t buffers) {
  std::vector<std::size_t> selection;
  std::size_t truth_values = 0;
  std::size_t items = 0;
  if (!is_plain_sequence(values)) refuse_masked_entries(values, field);
  each_item(values, field, [&](nb::handle item) {
    if (!is_truth_value(item)) {
      selection.push_back(position(integer_of(item, field)));
    } else if (++truth_values; nb::bool_(item)) {
      selection.push_back(items);
    }
    ++items;
  });
  if (truth_values > 0 && (truth_values != items || items != buffers)) {
    refuse_value(values, field, "a list of positions, nor a truth value for each buffer");
  }
  return selection;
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

Integers column_of(nb::handle values, const char* field, std::optional<std::int64_t> for_none) {
  if (values.is_none()) return {};
  std::string kind;
  if (!is_plain_sequence(values)) {
    refuse_masked_entries(values, field);
    if (std::optional<Integers> array = array_of(values, 1)) return std::move(*array);
    kind = kind_of(values);
  }
  Integers integers;
  if (is_plain_sequence(values)) integers.reserve(nb::len(values));
  each_item(values, field, [&](nb::handle item) {
    integers.push_back(for_none && item.is_none() ? *for_none : integer_of(item, field, kind));
  });
  return integers;
}

std::vector<std::size_t> positions_of(nb::handle values, const char* field) {
  const Integers integers = column_of(values, field);
  return {integers.begin(), integers.end()};
}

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
