// An ONNX model with numbers in place of names, and with whatever repeats listed once. Layers repeat, so the Python
// adapter then parses and infers a few hundred things, however large the model is. No weight is touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace snugfit::onnx {

// From 0 up, a tensor that needs room. Below kAbsent, the constant kFirstConstant - id.
using TensorId = std::int32_t;
inline constexpr TensorId kAbsent = -1;
inline constexpr TensorId kFirstConstant = -2;

struct Body;

struct Node {
  std::int32_t position = 0;   // in the file, among the nodes of its graph
  std::int32_t kind = 0;       // in Index::kinds
  std::int32_t signature = 0;  // equal for nodes of one kind whose outputs are declared alike
  std::string name;            // its module, a slash and its operator; unique in the model
  std::vector<TensorId> inputs;
  TensorId first_output = 0;  // the outputs that are present are consecutive
  TensorId end_of_outputs = 0;
  std::vector<Body> bodies;
  std::vector<TensorId> captured;  // the tensors of its own graph that its bodies use, at any depth
};

struct Graph {
  TensorId first = 0;  // its own tensors are consecutive, and start with its inputs
  TensorId end_of_inputs = 0;
  TensorId end = 0;
  std::vector<TensorId> outputs;
  std::vector<Node> nodes;  // without the Constants, in an order in which they can run
  bool was_sorted = true;   // whether that is the file's order
};

struct Body {
  std::string attribute;
  Graph graph;
};

// It points into the model's bytes. A std::string in these lists is a serialised message.
struct Index {
  std::string header;  // a ModelProto with only the version and the operator sets
  Graph graph;
  std::vector<std::string_view> names;       // of each tensor
  std::vector<std::int32_t> declaration_of;  // each tensor
  std::vector<std::string> declarations;     // GraphProtos with only nameless `value_info`; the first is empty
  std::vector<std::string> kinds;            // NodeProtos with no graphs, and operands named by their places
  std::vector<std::string>
      constants;  // AttributeProtos, as of a Constant. A weight is marked as external, with no file.
  std::vector<std::pair<TensorId, TensorId>> defaults;  // an input, and the constant that a caller may override
  std::vector<std::string_view> weight_files;
};

// Local functions have to be inlined before a model is indexed.
[[nodiscard]] bool has_functions(std::string_view model);

// Throws wire::Malformed, or std::invalid_argument if the graph makes no sense.
[[nodiscard]] Index index_of(std::string_view model, bool constant_defaults);

}  // namespace snugfit::onnx
