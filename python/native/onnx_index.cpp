#include "python/native/onnx_index.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "python/native/onnx_fields.h"

namespace snugfit::onnx {
namespace {

using std::string_view;
using wire::append_field;
using wire::bytes_of;
using wire::Field;

// From this version on, an initializer that is also an input is only a default.
constexpr std::uint64_t kIrWithDefaults = 4;
// Protobuf itself parses no graph that lies deeper.
constexpr std::size_t kMostDepth = 33;
constexpr std::int32_t kNoNode = -1;
// A larger constant is a weight. Shapes are worked out from floats too, but from no more than a scale for each axis.
constexpr double kMostElements = 256;
constexpr double kMostFloats = 8;

std::string quoted(string_view name) { return std::string(1, '\'').append(name) + '\''; }

// Numbers the distinct texts, in the order in which they come.
class Distinct {
 public:
  std::int32_t number_of(const std::string& text) {
    return numbers_.try_emplace(text, static_cast<std::int32_t>(numbers_.size())).first->second;
  }
  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> texts(numbers_.size());
    for (const auto& [text, number] : numbers_) texts[number] = text;
    return texts;
  }

 private:
  std::unordered_map<std::string, std::int32_t> numbers_;
};

// PyTorch's first exporter names a node "/encoder/layer.0/MatMul_1". Its second lists the modules in the node's
// metadata, as "['', 'encoder', 'encoder.layer.0', 'matmul_1']".
std::string module_of(string_view name, string_view scopes) {
  constexpr string_view kBetween = "', '";
  if (const std::size_t end = scopes.rfind(kBetween); end != string_view::npos) {
    const string_view outer = scopes.substr(0, end);
    return std::string(outer.substr(outer.rfind('\'') + 1));
  }
  std::string module;
  for (std::size_t slash = 0; (slash = name.find('/')) != string_view::npos; name.remove_prefix(slash + 1)) {
    if (slash != 0) module.append(module.empty() ? "" : ".").append(name.substr(0, slash));
  }
  return module;
}

struct Need {
  std::int32_t node;
  string_view tensor;
};

// Depth first, so that a node moves only if an earlier one needs it. Constants are among the nodes here.
std::vector<std::int32_t> runnable_order(const std::vector<std::vector<Need>>& needs) {
  enum class State : char { kNew, kOpen, kDone };
  std::vector<State> states(needs.size(), State::kNew);
  std::vector<std::int32_t> order;
  std::vector<std::pair<std::int32_t, std::size_t>> open;  // a node, and how many of its needs are met
  const auto start = [&](std::int32_t node) {
    if (states[node] == State::kDone) return;
    states[node] = State::kOpen;
    open.emplace_back(node, 0);
  };
  for (std::int32_t root = 0; root < std::ssize(needs); ++root) {
    for (start(root); !open.empty();) {
      const auto [node, met] = open.back();
      if (met == needs[node].size()) {
        states[node] = State::kDone;
        order.push_back(node);
        open.pop_back();
        continue;
      }
      const Need need = needs[node][open.back().second++];
      if (states[need.node] == State::kOpen) throw std::invalid_argument(quoted(need.tensor) + " depends on itself");
      start(need.node);
    }
  }
  return order;
}

class Indexer {
 public:
  explicit Indexer(bool has_defaults) : has_defaults_(has_defaults) { declarations_.number_of(""); }

  Index run(string_view graph) && {
    index_.graph = read_graph(graph);
    index_.declarations = declarations_.texts();
    index_.kinds = kinds_.texts();
    index_.constants = constants_.texts();
    return std::move(index_);
  }

 private:
  struct Definition {
    TensorId id;
    std::int32_t maker;
  };
  struct Scope {
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<string_view, Definition> tensors{&memory};
    std::vector<Node> nodes;
    std::vector<std::pair<std::int32_t, Need>> needs;  // with the node that has each
    std::int32_t current = kNoNode;
  };
  struct Parts {
    std::vector<string_view> nodes, inputs, outputs, value_info;
    std::vector<std::pair<string_view, TensorId>> initializers;
  };

  Graph read_graph(string_view message) {
    if (scopes_.size() > kMostDepth) throw wire::Malformed();
    Scope scope;
    scopes_.push_back(&scope);
    const Parts parts = parts_of(message);
    scope.tensors.reserve(parts.nodes.size() + parts.initializers.size());
    scope.nodes.resize(parts.nodes.size());

    Graph graph;
    graph.first = next_id();
    for (const auto& [name, id] : parts.initializers) scope.tensors[name] = {id, kNoNode};
    for (const string_view input : parts.inputs) define_input(bytes_of(input, value_info_proto::kName));
    graph.end_of_inputs = next_id();
    for (scope.current = 0; scope.current < std::ssize(parts.nodes); ++scope.current) {
      define_outputs(parts.nodes[scope.current]);
    }
    graph.end = next_id();
    declare(parts, graph);

    for (scope.current = 0; scope.current < std::ssize(parts.nodes); ++scope.current) {
      if (scope.nodes[scope.current].position != kNoNode) read_node(parts.nodes[scope.current]);
    }
    scope.current = kNoNode;
    for (const string_view output : parts.outputs)
      graph.outputs.push_back(use(bytes_of(output, value_info_proto::kName)));
    sort_nodes(graph);
    scopes_.pop_back();
    return graph;
  }

  Parts parts_of(string_view message) {
    Parts parts;
    for (Field field(message); field.next();) {
      if (field.tag == graph_proto::kNode) parts.nodes.push_back(field.bytes);
      if (field.tag == graph_proto::kInput) parts.inputs.push_back(field.bytes);
      if (field.tag == graph_proto::kOutput) parts.outputs.push_back(field.bytes);
      if (field.tag == graph_proto::kValueInfo) parts.value_info.push_back(field.bytes);
      const bool is_sparse = field.tag == graph_proto::kSparseInitializer;
      if (field.tag != graph_proto::kInitializer && !is_sparse) continue;
      const string_view named = is_sparse ? bytes_of(field.bytes, sparse_tensor_proto::kValues) : field.bytes;
      key_.clear();
      append_tensor(key_, is_sparse ? attribute_proto::kSparseTensor : attribute_proto::kTensor, field.bytes);
      parts.initializers.emplace_back(bytes_of(named, tensor_proto::kName),
                                      kFirstConstant - constants_.number_of(key_));
    }
    return parts;
  }

  [[nodiscard]] TensorId next_id() const { return static_cast<TensorId>(index_.names.size()); }

  TensorId new_tensor(string_view name) {
    index_.names.push_back(name);
    return next_id() - 1;
  }

  void define(string_view name, TensorId id) {
    Scope& scope = *scopes_.back();
    if (name.empty()) throw std::invalid_argument("an input has no name");
    if (!scope.tensors.try_emplace(name, Definition{id, scope.current}).second) {
      throw std::invalid_argument("more than one tensor is named " + quoted(name));
    }
  }

  void define_input(string_view name) {
    auto& tensors = scopes_.back()->tensors;
    if (const auto known = tensors.find(name); known != tensors.end() && known->second.id < 0) {
      if (scopes_.size() > 1 || !has_defaults_) return;
      index_.defaults.emplace_back(next_id(), known->second.id);
      tensors.erase(known);
    }
    define(name, new_tensor(name));
  }

  void define_outputs(string_view message) {
    string_view op_type;
    string_view domain;
    string_view attribute;
    outputs_.clear();
    for (Field field(message); field.next();) {
      if (field.tag == node_proto::kOpType) op_type = field.bytes;
      if (field.tag == node_proto::kDomain) domain = field.bytes;
      if (field.tag == node_proto::kAttribute) attribute = field.bytes;
      if (field.tag == node_proto::kOutput && !field.bytes.empty()) outputs_.push_back(field.bytes);
    }
    Scope& scope = *scopes_.back();
    Node& node = scope.nodes[scope.current];
    if (op_type == "Constant" && (domain.empty() || domain == "ai.onnx")) {
      node.position = kNoNode;
      const TensorId id = kFirstConstant - constants_.number_of(light_attribute(attribute, nullptr));
      for (const string_view name : outputs_) define(name, id);
      return;
    }
    node.position = scope.current;
    node.first_output = next_id();
    for (const string_view name : outputs_) define(name, new_tensor(name));
    node.end_of_outputs = next_id();
  }

  void declare(const Parts& parts, const Graph& graph) {
    const auto& tensors = scopes_.back()->tensors;
    std::vector<std::string> declared(graph.end - graph.first);
    for (const auto* list : {&parts.value_info, &parts.inputs, &parts.outputs}) {
      for (const string_view value : *list) {
        const auto known = tensors.find(bytes_of(value, value_info_proto::kName));
        if (known == tensors.end() || known->second.id < 0) continue;
        key_.clear();
        append_field(key_, value_info_proto::kType, bytes_of(value, value_info_proto::kType));
        append_field(declared[known->second.id - graph.first], graph_proto::kValueInfo, key_);
      }
    }
    for (const std::string& each : declared) {
      index_.declaration_of.push_back(each.empty() ? 0 : declarations_.number_of(each));
    }
  }

  TensorId use(string_view name) {
    if (name.empty()) return kAbsent;
    for (std::size_t depth = scopes_.size(); depth-- > 0;) {
      Scope& scope = *scopes_[depth];
      const auto known = scope.tensors.find(name);
      if (known == scope.tensors.end()) continue;
      const auto [id, maker] = known->second;
      if (scope.current != kNoNode && maker != kNoNode) scope.needs.emplace_back(scope.current, Need{maker, name});
      if (&scope != scopes_.back() && id >= 0) scope.nodes[scope.current].captured.push_back(id);
      return id;
    }
    throw std::invalid_argument(quoted(name) + " is used, but no node makes it");
  }

  void read_node(string_view message) {
    Node& node = scopes_.back()->nodes[scopes_.back()->current];
    std::string kind;
    string_view name;
    string_view op_type;
    string_view modules;
    int outputs = 0;
    for (Field field(message); field.next();) {
      if (field.tag == node_proto::kInput) node.inputs.push_back(use(field.bytes));
      if (field.tag == node_proto::kName) name = field.bytes;
      if (field.tag == node_proto::kOpType) op_type = field.bytes;
      if (field.tag == node_proto::kInput || field.tag == node_proto::kOutput) {
        const std::string place = field.tag == node_proto::kInput ? "input" + std::to_string(node.inputs.size() - 1)
                                                                  : "output" + std::to_string(outputs++);
        append_field(kind, field.tag, field.bytes.empty() ? "" : place);
      } else if (field.tag == node_proto::kOpType || (field.tag == node_proto::kDomain && field.bytes != "ai.onnx")) {
        kind += field.record;
      } else if (field.tag == node_proto::kAttribute) {
        append_field(kind, field.tag, light_attribute(field.bytes, &node));
      } else if (field.tag == node_proto::kMetadataProps &&
                 bytes_of(field.bytes, entry_proto::kKey) == "pkg.torch.onnx.name_scopes") {
        modules = bytes_of(field.bytes, entry_proto::kValue);
      }
    }
    node.kind = kinds_.number_of(kind);
    node.name = unique_name(module_of(name, modules), op_type);
    key_.clear();
    wire::append_number(key_, node.kind);
    for (TensorId id = node.first_output; id < node.end_of_outputs; ++id) {
      wire::append_number(key_, index_.declaration_of[id]);
    }
    node.signature = signatures_.number_of(key_);
  }

  std::string unique_name(std::string name, string_view op_type) {
    name.append(name.empty() ? "" : "/").append(op_type);
    std::ranges::replace(name, '#', '_');
    if (const int count = ++uses_of_names_[name]; count > 1) name.append("#").append(std::to_string(count));
    return name;
  }

  // Without its weights and its graphs. The graphs become the owner's bodies.
  std::string light_attribute(string_view message, Node* owner) {
    namespace proto = attribute_proto;
    constexpr std::array kTensorTags{proto::kTensor, proto::kTensors, proto::kSparseTensor, proto::kSparseTensors};
    std::string light;
    int graphs = 0;
    for (Field field(message); field.next();) {
      if (std::ranges::count(kTensorTags, field.tag) != 0) {
        append_tensor(light, field.tag, field.bytes);
      } else if (field.tag != proto::kGraph && field.tag != proto::kGraphs) {
        light += field.record;
      } else if (owner) {
        std::string name(bytes_of(message, proto::kName));
        if (field.tag == proto::kGraphs) name += std::to_string(graphs++);
        owner->bodies.push_back({std::move(name), read_graph(field.bytes)});
      }
    }
    return light;
  }

  void append_tensor(std::string& attribute, Tag tag, string_view tensor) {
    if (tag == attribute_proto::kTensor || tag == attribute_proto::kTensors) {
      append_field(attribute, tag, light_tensor(tensor));
      return;
    }
    std::string sparse;
    for (Field field(tensor); field.next();) {
      if (field.tag == sparse_tensor_proto::kValues || field.tag == sparse_tensor_proto::kIndices) {
        append_field(sparse, field.tag, light_tensor(field.bytes));
      } else {
        sparse += field.record;
      }
    }
    append_field(attribute, tag, sparse);
  }

  // Without its name and, if it is a weight, without its data.
  std::string light_tensor(string_view message) {
    double elements = 1;
    double most = kMostElements;
    for (Field field(message); field.next();) {
      if (field.tag == tensor_proto::kDataType && std::ranges::count(tensor_proto::kWeightTypes, field.number) != 0) {
        most = kMostFloats;
      }
      if (field.tag == tensor_proto::kDim) elements *= static_cast<double>(field.number);
      for (string_view dims = field.bytes; field.tag == tensor_proto::kPackedDims && !dims.empty();) {
        elements *= static_cast<double>(wire::take_number(dims));
      }
      if (field.tag == tensor_proto::kExternalData && bytes_of(field.bytes, entry_proto::kKey) == "location") {
        index_.weight_files.push_back(bytes_of(field.bytes, entry_proto::kValue));
      }
    }
    const bool is_small = elements <= most;
    std::string light;
    for (Field field(message); field.next();) {
      const bool describes = field.tag == tensor_proto::kDim || field.tag == tensor_proto::kPackedDims ||
                             field.tag == tensor_proto::kDataType;
      if (describes || (is_small && field.tag != tensor_proto::kName)) light += field.record;
    }
    if (!is_small) {
      wire::append_number(light, tensor_proto::kDataLocation);
      wire::append_number(light, tensor_proto::kExternal);
    }
    return light;
  }

  void sort_nodes(Graph& graph) {
    Scope& scope = *scopes_.back();
    graph.was_sorted = std::ranges::all_of(scope.needs, [](const auto& each) { return each.second.node < each.first; });
    if (graph.was_sorted) {
      graph.nodes = std::move(scope.nodes);
    } else {
      std::vector<std::vector<Need>> needs(scope.nodes.size());
      for (const auto& [node, need] : scope.needs) needs[node].push_back(need);
      for (const std::int32_t node : runnable_order(needs)) graph.nodes.push_back(std::move(scope.nodes[node]));
    }
    std::erase_if(graph.nodes, [](const Node& node) { return node.position == kNoNode; });
  }

  bool has_defaults_;
  Index index_;
  std::vector<Scope*> scopes_;  // the outermost first
  Distinct declarations_, kinds_, constants_, signatures_;
  std::unordered_map<std::string, int> uses_of_names_;
  // Scratch.
  std::string key_;
  std::vector<string_view> outputs_;
};

}  // namespace

bool has_functions(string_view model) { return !bytes_of(model, model_proto::kFunctions).empty(); }

Index index_of(string_view model, bool constant_defaults) {
  std::string header;
  std::optional<string_view> graph;
  std::uint64_t version = 0;
  bool has_operator_set = false;
  for (Field field(model); field.next();) {
    if (field.tag == model_proto::kIrVersion) version = field.number;
    if (field.tag == model_proto::kIrVersion || field.tag == model_proto::kOpsetImport) header += field.record;
    has_operator_set |= field.tag == model_proto::kOpsetImport;
    if (field.tag != model_proto::kGraph) continue;
    if (graph) throw std::invalid_argument("this is not one ONNX model: it has two graphs");
    graph = field.bytes;
  }
  if (!graph || !has_operator_set) {
    throw std::invalid_argument("this is not a whole ONNX model: it has no graph or no operator set");
  }
  Index index = Indexer(version >= kIrWithDefaults && !constant_defaults).run(*graph);
  index.header = std::move(header);
  return index;
}

}  // namespace snugfit::onnx
