// Reads integers, text and sequences of them. Each function needs the GIL, and names the field that it cannot read.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snugfit::python {

namespace nb = nanobind;

using Integers = std::vector<std::int64_t>;

// "field: value is not wanted".
[[nodiscard]] std::string complaint(nb::handle value, const char* field, const char* wanted);
[[noreturn]] void refuse_type(nb::handle value, const char* field, const char* wanted);
[[noreturn]] void refuse_value(nb::handle value, const char* field, const char* wanted);

// Whole floats pass, because sizes are often computed with `/`. `column_kind` is that of the array that held it.
[[nodiscard]] std::int64_t integer_of(nb::handle value, const char* field, std::string_view column_kind = {});
[[nodiscard]] std::int64_t count_of(nb::handle value, const char* field,
                                    std::int64_t most = std::numeric_limits<std::int64_t>::max());
[[nodiscard]] std::string_view text_in(nb::handle value, const char* field);

// A negative position becomes one that validate() finds out of range.
[[nodiscard]] inline std::size_t position(std::int64_t value) { return static_cast<std::size_t>(value); }

[[nodiscard]] inline bool is_plain_sequence(nb::handle values) {
  return PyList_Check(values.ptr()) != 0 || PyTuple_Check(values.ptr()) != 0;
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

// Empty for None. `for_none` stands for an entry that is None.
[[nodiscard]] Integers column_of(nb::handle values, const char* field,
                                 std::optional<std::int64_t> for_none = std::nullopt);
[[nodiscard]] std::vector<std::size_t> positions_of(nb::handle values, const char* field);
// From positions, or from a truth value for each buffer.
[[nodiscard]] std::vector<std::size_t> selection_of(nb::handle values, const char* field, std::size_t buffers);
// Calls `visit` with each row's integers, in a vector that it may change.
void each_list(nb::handle rows, const char* field, const std::function<void(Integers&)>& visit,
               std::optional<std::int64_t> for_none = std::nullopt);

}  // namespace snugfit::python
