#include "python/native/to_python.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <utility>

#include "api/bindings.h"
#include "io/stored_options.h"
#include "python/native/digest.h"
#include "python/native/from_python.h"

namespace snugfit::python {
namespace {

// The array takes the vector's memory.
template <class Item>
nb::object to_array(std::vector<Item> values) {
  using Vector = std::vector<Item>;
  values.reserve(1);  // an array needs an address, even if it is empty
  auto kept = std::make_unique<Vector>(std::move(values));
  const nb::capsule owner(kept.get(), [](void* vector) noexcept { delete static_cast<Vector*>(vector); });
  Vector& owned = *kept.release();
  const nb::object array = nb::ndarray<nb::numpy, Item, nb::ndim<1>>(owned.data(), {owned.size()}, owner).cast();
  // It arrives as longlong, whose items are not instances of int64.
  return sizeof(Item) == 8 ? array.attr("view")("i8") : array;
}

template <class Item>
nb::object to_array_or_none(std::vector<Item> values) {
  return values.empty() ? nb::none() : to_array(std::move(values));
}

// A row for each buffer, if they are clocks.
nb::object to_times(std::vector<Time> plain, std::vector<Time> clocks, std::size_t streams) {
  return streams == 0 ? to_array(std::move(plain)) : to_array(std::move(clocks)).attr("reshape")(-1, streams);
}

template <class Items, class Convert = std::identity>
nb::list to_list(const Items& items, Convert convert = {}) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

nb::object to_python(const Contradiction& contradiction) {
  if (!contradiction) return nb::none();
  return nb::make_tuple(to_text(contradiction.text), to_list(contradiction.buffers));
}

nb::tuple to_python(const SearchStats& stats) {
  const auto row = [](const MethodStats& method) {
    return nb::make_tuple(to_text(method.name), method.work(), method.calls, method.gains);
  };
  return nb::make_tuple(stats.parallelism(), to_list(stats.methods, row));
}

nb::tuple to_python(const Shortfall& pool) {
  return nb::make_tuple(pool.pool == Shortfall::kAllPools ? std::nullopt : std::optional(pool.pool), pool.capacity,
                        pool.short_by(), pool.needed, pool.enough, pool.time, pool.load, pool.reserved,
                        to_list(pool.live), pool.running);
}

nb::tuple to_python(const Pool& pool) {
  const nb::object banks = pool.banks ? nb::object(nb::make_tuple(pool.banks->size, pool.banks->count)) : nb::none();
  return nb::make_tuple(to_text(pool.name), pool.capacity, pool.base, pool.alignment,
                        to_list(pool.reserved, [](ByteRange range) { return nb::make_tuple(range.begin, range.end); }),
                        banks);
}

// Makes instances of one of the package's named tuples, without running its constructor in Python.
class NamedTuple {
 public:
  explicit NamedTuple(const char* name) : type_(nb::module_::import_("snugfit._problem").attr(name)) {}

  nb::object operator()(const auto&... fields) const {
    const nb::tuple arguments = nb::make_tuple(nb::make_tuple(fields...));
    PyObject* made = PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type_.ptr()), arguments.ptr(), nullptr);
    return made ? nb::steal(made) : throw nb::python_error();
  }

 private:
  nb::object type_;
};

// Collections, which would find no garbage, take most of the time of making many small containers.
class PausedCollector {
 public:
  PausedCollector() = default;
  PausedCollector(const PausedCollector&) = delete;
  PausedCollector& operator=(const PausedCollector&) = delete;
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable() != 0;
};

void add_sharing_and_graph(const Problem& problem, nb::dict& fields) {
  const NamedTuple may_share("MayShare");
  const NamedTuple operator_of("Operator");
  const PausedCollector paused;
  const auto sharing_row = [&](const MayShare& pair) {
    return may_share(pair.buffer, pair.other,
                     pair.distance == MayShare::kSameOffset ? std::nullopt : std::optional(pair.distance));
  };
  fields["may_share"] = to_list(problem.may_share, sharing_row);
  fields["operators"] = to_list(problem.graph.operators, [&](const Operator& step) {
    return operator_of(to_text(step.name), nb::tuple(to_list(step.reads)), nb::tuple(to_list(step.writes)),
                       nb::tuple(to_list(step.in_place, sharing_row)), nb::tuple(to_list(step.after)), step.stream);
  });
  fields["outputs"] = problem.graph.outputs;
}

}  // namespace

nb::tuple take_lifetimes(Problem& problem) {
  Clocks& clocks = problem.clocks;
  return nb::make_tuple(to_times(std::move(problem.lower), std::move(clocks.lower), clocks.streams),
                        to_times(std::move(problem.upper), std::move(clocks.upper), clocks.streams));
}

nb::object to_text(std::string_view text) {
  PyObject* object = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (!object) throw nb::python_error();
  return nb::steal(object);
}

nb::tuple to_python(Result result, std::uint64_t problem_digest) {
  const bool planned = result.has_plan();
  if (!planned) result.order.clear();
  nb::dict values;
  nb::dict bounds;
  for (const auto& [term, value, bound] : result.objective) {
    const nb::object name = to_text(name_of(term));
    values[name] = value;
    bounds[name] = bound;
  }
  const auto pool_row = [](const PoolResult& pool) { return nb::make_tuple(pool.peak, pool.lower_bound, pool.load); };
  return nb::make_tuple(kStatusNames[static_cast<std::size_t>(result.status)],
                        planned ? to_array(std::move(result.offsets)) : nb::none(),
                        planned ? std::optional(result.peak) : std::nullopt, result.lower_bound, result.load,
                        name_of(result.stop), to_array_or_none(std::move(result.pools)), values, bounds, result.work,
                        result.seconds, to_list(result.by_pool, pool_row), to_python(result.contradiction),
                        to_array_or_none(std::vector<std::int64_t>(result.order.begin(), result.order.end())),
                        result.given_load, to_python(result.stats), problem_digest);
}

nb::dict to_python(const CheckResult& checked) {
  nb::dict terms;
  for (const std::string_view name : kTermNames) terms[to_text(name)] = checked.values[require_term(name)];
  nb::dict fields;
  fields["fault"] = checked.fault ? to_text(*checked.fault) : nb::none();
  fields["peak"] = checked.peak;
  fields["pool_peaks"] = to_list(checked.pool_peaks);
  fields["terms"] = terms;
  return fields;
}

nb::dict to_python(const Problem& problem, Explanation explanation) {
  nb::dict fields;
  fields["text"] = to_text(text_of(problem, explanation));
  fields["shortfalls"] = to_list(explanation.shortfalls, [](const Shortfall& pool) { return to_python(pool); });
  fields["conflict"] = to_list(explanation.contradiction ? explanation.contradiction.buffers : explanation.conflict);
  fields["conflict_is_irreducible"] = explanation.conflict_is_irreducible;
  fields["spill"] = to_list(explanation.spill);
  fields["spill_bytes"] = explanation.spill_bytes;
  fields["spill_is_least"] = explanation.spill_is_least;
  fields["spill_cost"] = explanation.spill_cost;
  fields["fewest"] = to_list(explanation.fewest);
  fields["fewest_bytes"] = explanation.fewest_bytes;
  fields["fewest_cost"] = explanation.fewest_cost;
  fields["fewest_is_least"] = explanation.fewest_is_least;
  fields["reordered_peak"] = explanation.reordered_peak;
  fields["over_capacity"] = explanation.over_capacity
                                ? nb::object(to_python(std::move(*explanation.over_capacity), digest_of(problem)))
                                : nb::none();
  return fields;
}

nb::dict to_python(Problem problem) {
  nb::list names;
  for (std::size_t buffer = 0; buffer < problem.names.size(); ++buffer) names.append(to_text(problem.names[buffer]));
  const auto pair_row = [](BufferPair pair) { return nb::make_tuple(pair.first, pair.second); };
  nb::dict fields;
  const nb::tuple lifetimes = take_lifetimes(problem);
  fields["lower"] = lifetimes[0];
  fields["upper"] = lifetimes[1];
  fields["size"] = to_array(std::move(problem.size));
  fields["names"] = names;
  fields["alignment"] = to_array_or_none(std::move(problem.alignment));
  fields["pin"] = to_array_or_none(std::move(problem.pin));
  fields["hint"] = to_array_or_none(std::move(problem.hint));
  fields["hint_pool"] = to_array_or_none(std::move(problem.hint_pool));
  fields["gaps"] = to_list(
      problem.gaps, [](const Gap& gap) { return nb::make_tuple(gap.buffer, gap.lower, gap.upper, gap.low, gap.high); });
  fields["pools"] = to_list(problem.pools, [](const Pool& pool) { return to_python(pool); });
  fields["allowed_pools"] = to_list(problem.allowed_pools, [](const auto& pools) { return to_list(pools); });
  fields["aliases"] = to_list(
      problem.aliases, [](const Alias& alias) { return nb::make_tuple(alias.buffer, alias.base, alias.displacement); });
  fields["separations"] = to_list(problem.separations, pair_row);
  fields["exclusions"] = to_list(problem.exclusions, pair_row);
  fields["exclusive"] = to_list(problem.exclusive);
  fields["penalties"] = to_list(problem.penalties,
                                [](const Penalty& pair) { return nb::make_tuple(pair.first, pair.second, pair.cost); });
  fields["objective"] = to_list(problem.objective, [](Term term) { return to_text(name_of(term)); });
  fields["branches"] = problem.branches;
  if (!problem.spill_cost.empty()) {
    fields["spill_cost"] =
        to_list(problem.spill_cost, [](Cost cost) { return cost < 0 ? std::nullopt : std::optional(cost); });
  }
  add_sharing_and_graph(problem, fields);
  return fields;
}

nb::dict to_python(const Options& options) {
  nb::dict fields;
  for_each_set_option(options, [&fields](const char* name, const auto& value) { fields[name] = value; });
  return fields;
}

}  // namespace snugfit::python
