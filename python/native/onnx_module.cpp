#include "python/native/onnx_module.h"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "python/native/onnx_index.h"
#include "python/native/protobuf_wire.h"
#include "python/native/to_python.h"

namespace snugfit::python {
namespace {

using onnx::Node;
using onnx::TensorId;

// Of bytes, or of a mapped file.
class BorrowedBytes {
 public:
  explicit BorrowedBytes(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_SIMPLE) != 0) throw nb::python_error();
  }
  BorrowedBytes(const BorrowedBytes&) = delete;
  BorrowedBytes& operator=(const BorrowedBytes&) = delete;
  ~BorrowedBytes() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] std::string_view view() const {
    return {static_cast<const char*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
  }

 private:
  Py_buffer buffer_{};
};

template <class Items, class Convert>
nb::object tuple_of(const Items& items, const Convert& convert) {
  nb::object tuple = nb::steal(PyTuple_New(std::ssize(items)));
  if (!tuple) throw nb::python_error();
  Py_ssize_t at = 0;
  for (const auto& item : items) PyTuple_SET_ITEM(tuple.ptr(), at++, nb::object(convert(item)).release().ptr());
  return tuple;
}

nb::object to_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
nb::object to_int(std::int32_t number) { return nb::int_(number); }

class Converter {
 public:
  explicit Converter(const onnx::Index& index)
      : ids_(tuple_of(std::views::iota(0, static_cast<TensorId>(index.names.size())), to_int)) {}

  // The fields of Graph in _index.py.
  nb::object graph(const onnx::Graph& graph) {
    const auto column = [&](const auto& convert) { return tuple_of(graph.nodes, convert); };
    nb::dict control;
    for (std::size_t at = 0; at < graph.nodes.size(); ++at) {
      const Node& node = graph.nodes[at];
      if (node.bodies.empty()) continue;
      const auto body = [&](const onnx::Body& each) {
        return nb::make_tuple(to_text(each.attribute), this->graph(each.graph));
      };
      control[nb::int_(at)] = nb::make_tuple(tuple_of(node.bodies, body), tensors(node.captured));
    }
    return nb::make_tuple(graph.first, graph.end_of_inputs, graph.end, tensors(graph.outputs), graph.was_sorted,
                          column([](const Node& node) { return to_int(node.position); }),
                          column([](const Node& node) { return to_int(node.kind); }),
                          column([](const Node& node) { return to_int(node.signature); }),
                          column([](const Node& node) { return to_text(node.name); }),
                          column([&](const Node& node) { return tensors(node.inputs); }),
                          column([&](const Node& node) { return reads(node); }), column([&](const Node& node) {
                            return tensors(std::views::iota(node.first_output, node.end_of_outputs));
                          }),
                          control);
  }

 private:
  // Python's collector need not visit these, and there are several for each node.
  template <class Ids>
  [[nodiscard]] nb::object tensors(const Ids& ids) const {
    nb::object tuple =
        tuple_of(ids, [&](TensorId id) { return id < 0 ? to_int(id) : nb::borrow(PyTuple_GET_ITEM(ids_.ptr(), id)); });
    PyObject_GC_UnTrack(tuple.ptr());
    return tuple;
  }

  nb::object reads(const Node& node) {
    reads_.clear();
    std::ranges::copy_if(node.inputs, std::back_inserter(reads_), [](TensorId id) { return id >= 0; });
    return tensors(reads_);
  }

  nb::object ids_;  // one integer object for each tensor
  std::vector<TensorId> reads_;
};

// The fields of Index in _index.py, or None if the model has functions.
nb::object index_onnx(nb::handle model, bool constant_defaults) try {
  const BorrowedBytes bytes(model);
  if (onnx::has_functions(bytes.view())) return nb::none();
  const onnx::Index index = onnx::index_of(bytes.view(), constant_defaults);
  const auto pair = [](const auto& each) { return nb::make_tuple(each.first, each.second); };
  return nb::make_tuple(to_bytes(index.header), Converter(index).graph(index.graph), tuple_of(index.names, to_text),
                        tuple_of(index.declaration_of, to_int), tuple_of(index.declarations, to_bytes),
                        tuple_of(index.kinds, to_bytes), tuple_of(index.constants, to_bytes),
                        tuple_of(index.defaults, pair), tuple_of(index.weight_files, to_bytes));
} catch (const wire::Malformed&) {
  throw nb::value_error("this is not a whole ONNX model");
} catch (const std::invalid_argument& error) {  // it may quote a name that is not UTF-8
  PyErr_SetObject(PyExc_ValueError, to_text(error.what()).ptr());
  throw nb::python_error();
}

}  // namespace

void define_onnx(nb::module_& module) { module.def("index_onnx", index_onnx); }

}  // namespace snugfit::python
