#include "python/native/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "core/problem.h"
#include "io/text/text.h"

namespace snugfit::python {
namespace {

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

// An array's buffer holds whatever lies under its mask.
void refuse_masked_entries(nb::handle values, const char* field) {
  if (std::string_view(Py_TYPE(values.ptr())->tp_name) == "numpy.ndarray" || !nb::hasattr(values, "filled")) return;
  if (!nb::bool_(nb::module_::import_("numpy.ma").attr("is_masked")(values))) return;
  throw InvalidProblem(std::string(field) + ": some entries are masked; say what they are, with filled()");
}

}  // namespace

std::string complaint(nb::handle value, const char* field, const char* wanted) {
  return std::string(field) + ": " + excerpt(nb::repr(value).c_str()) + " is not " + wanted;
}

void refuse_type(nb::handle value, const char* field, const char* wanted) {
  PyErr_Clear();
  throw nb::type_error(complaint(value, field, wanted).c_str());
}

void refuse_value(nb::handle value, const char* field, const char* wanted) {
  PyErr_Clear();
  throw InvalidProblem(complaint(value, field, wanted));
}

std::int64_t integer_of(nb::handle value, const char* field, std::string_view column_kind) {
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

std::int64_t count_of(nb::handle value, const char* field, std::int64_t most) {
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

void each_list(nb::handle rows, const char* field, const std::function<void(Integers&)>& visit,
               std::optional<std::int64_t> for_none) {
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

}  // namespace snugfit::python
