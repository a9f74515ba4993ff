"""A runtime such as a code generator would make of a plan: ONNX Runtime's kernels, one node at a time, in one arena."""

from collections import ChainMap
from functools import cache

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

onnxruntime.disable_telemetry_events()


def session_of(model):
    """Of a file or a serialised model."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, enable_fallback=0)


kernel_of = cache(session_of)


def element_of(array):
    return helper.np_dtype_to_tensor_dtype(array.dtype)


class Arena:
    """Runs the nodes in the model's order. `plan` is what --json prints."""

    def __init__(self, model, plan):
        self.model, self.tensors = model, plan["tensors"]
        self.bytes = np.full(plan["peak"], 0xA5, np.uint8)

    def run(self, feeds):
        inputs = [feeds[each.name] for each in self.model.graph.input if each.name in self.tensors]
        return self.graph(self.model.graph, ChainMap(), "", inputs)

    def place(self, name, shape=None):
        tensor = self.tensors[name]
        kind = helper.tensor_dtype_to_np_dtype(onnx.TensorProto.DataType.Value(tensor["type"]))
        room = self.bytes[tensor["offset"] :][: tensor["size"]]
        return np.ndarray(tensor["shape"] if shape is None else shape, kind, room)

    def store(self, name, value):
        place = self.place(name, np.shape(value))
        place[...] = value
        return place

    def graph(self, graph, outer, path, arguments):
        scope = outer.new_child({each.name: numpy_helper.to_array(each) for each in graph.initializer})
        inputs = [each.name for each in graph.input if path + each.name in self.tensors]
        for name, value in zip(inputs, arguments, strict=True):
            scope[name] = self.store(path + name, value)
        for at, node in enumerate(graph.node):
            outputs = [name for name in node.output if name]
            if node.op_type in ("If", "Loop"):
                values = self.control(node, scope, f"{path}{node.op_type}{at}.")
                results = [self.store(path + name, value) for name, value in zip(outputs, values, strict=True)]
            else:
                results = self.node(node, scope, [path + name for name in outputs])
            scope.update(zip(outputs, results, strict=True))
        return [scope[each.name] for each in graph.output]

    def control(self, node, scope, path):
        bodies = {each.name: each.g for each in node.attribute}
        if node.op_type == "If":
            arm = "then_branch" if scope[node.input[0]] else "else_branch"
            return self.graph(bodies[arm], scope, f"{path}{arm}/", [])
        state = [scope[name] for name in node.input[2:]]
        for count in range(int(scope[node.input[0]])):
            _, *state = self.graph(bodies["body"], scope, f"{path}body/", [count, True, *state])
        return state

    def node(self, node, scope, names):
        feeds = {name: scope[name] for name in node.input if name}
        outputs = [name for name in node.output if name]
        sources = [helper.make_tensor_value_info(name, element_of(value), None) for name, value in feeds.items()]
        graph = helper.make_graph([node], "node", sources, [*map(helper.make_empty_tensor_value_info, outputs)])
        kernel = kernel_of(
            helper.make_model(graph, opset_imports=self.model.opset_import, ir_version=9).SerializeToString()
        )
        if node.op_type == "Constant":
            return kernel.run(None, {})
        if "view_of" in self.tensors[names[0]]:
            return [self.place(names[0], kernel.run(None, feeds)[0].shape)]
        if any(self.tensors[name].get("varies") or not self.tensors[name]["size"] for name in names):
            return [*map(self.store, names, kernel.run(None, feeds))]
        results, binding = [*map(self.place, names)], kernel.io_binding()
        for bind, arrays in (
            (binding.bind_input, feeds),
            (binding.bind_output, dict(zip(outputs, results, strict=True))),
        ):
            for name, array in arrays.items():
                bind(name, "cpu", 0, element_of(array), array.shape, array.ctypes.data)
        kernel.run_with_iobinding(binding)
        return results
