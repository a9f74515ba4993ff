"""Replaces arithmetic on shapes by its results, since ONNX's shape inference does little of it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from snugfit.onnx._graphs import SMALL, fixed_shape, is_constant, subgraphs, types_of

_RANDOM = ("Random", "Bernoulli", "Multinomial", "Dropout")


class _Fact(NamedTuple):
    """What is known of a tensor. Two with one key are alike."""

    kind: TypeProto | None
    shape: list[int] | None
    value: NDArray[Any] | None
    key: Hashable


def _fact_of(kind: TypeProto | None, value: NDArray[Any] | None = None) -> _Fact:
    key = None if kind is None else kind.SerializeToString(), None if value is None else value.tobytes()
    return _Fact(kind, fixed_shape(kind), value, key)


def _fact_of_constant(tensor: TensorProto) -> _Fact:
    is_data = tensor.data_location == TensorProto.EXTERNAL or tensor.data_type == TensorProto.STRING
    kind = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
    return _fact_of(kind, None if is_data else numpy_helper.to_array(tensor))


_UNKNOWN = _fact_of(None)


class Folder:
    """Infers each node as it reaches it, so one pass follows a chain of shapes and values of any length."""

    def __init__(self, model: ModelProto) -> None:
        self._model = model
        self._opsets = {opset.domain: opset.version for opset in model.opset_import}
        # Layers repeat, and so do the questions about them.
        self._answers: dict[Hashable, list[_Fact]] = {}

    def fold(self, graph: GraphProto, outer: Mapping[str, _Fact]) -> bool:
        """Turns nodes with one small, known result into constants. False if there were none."""
        declared = types_of(graph)
        facts = {each.name: _fact_of(declared[each.name]) for each in graph.input}
        facts |= {each.name: _fact_of_constant(each) for each in graph.initializer}
        scope = ChainMap(facts, outer) if outer else facts  # type: ignore[arg-type]
        changed = False
        for node in graph.node:
            inner = [self.fold(subgraph, scope) for _, subgraph in subgraphs(node)]
            changed |= any(inner)
            outputs = list(node.output)
            inputs = [scope.get(name, _UNKNOWN) for name in node.input]
            results = [_UNKNOWN] * len(outputs) if inner or node.domain else self._results_of(node, inputs)
            for name, fact in zip(outputs, results, strict=True):
                facts[name] = _fact_of(declared.get(name)) if fact.shape is None else fact
            facts.pop("", None)  # an optional result, left out
            if results and results[0].value is not None and not is_constant(node):
                node.CopyFrom(
                    helper.make_node("Constant", [], outputs, value=numpy_helper.from_array(results[0].value))
                )
                changed = True
        return changed

    def _results_of(self, node: NodeProto, inputs: list[_Fact]) -> list[_Fact]:
        attributes = tuple(each.SerializeToString() for each in node.attribute)
        question = (node.op_type, attributes, tuple(fact.key for fact in inputs), tuple(map(bool, node.output)))
        if question not in self._answers:
            self._answers[question] = self._work_out(node, dict(zip(node.input, inputs, strict=True)))
        return self._answers[question]

    def _work_out(self, node: NodeProto, inputs: dict[str, _Fact]) -> list[_Fact]:
        if is_constant(node) and len(node.output) == 1 and node.attribute and node.attribute[0].HasField("t"):
            return [_fact_of_constant(node.attribute[0].t)]
        inputs.pop("", None)
        results = [_fact_of(kind) for kind in map(self._infer(node, inputs).get, node.output)]
        if len(results) != 1 or node.op_type.startswith(_RANDOM):
            return results
        kind, shape, _, _ = results[0]
        if kind is None or shape is None or prod(shape) > SMALL or kind.tensor_type.elem_type == TensorProto.STRING:
            return results
        return [_fact_of(kind, self._evaluate(node, inputs, kind))]

    def _infer(self, node: NodeProto, inputs: dict[str, _Fact]) -> dict[str, TypeProto]:
        """What goes wrong here is left for the inference of the whole model to report."""
        if any(fact.kind is None for fact in inputs.values()):
            return {}
        kinds = {name: fact.kind for name, fact in inputs.items()}
        values = {name: numpy_helper.from_array(fact.value) for name, fact in inputs.items() if fact.value is not None}
        try:
            schema = onnx.defs.get_schema(node.op_type, self._opsets.get("", 0))
            found = onnx.shape_inference.infer_node_outputs(schema, node, kinds, values, None, self._model.opset_import)
        except (onnx.defs.SchemaError, onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
            return {}
        return dict(found)

    def _evaluate(self, node: NodeProto, inputs: dict[str, _Fact], kind: TypeProto) -> NDArray[Any] | None:
        try:
            feeds = {name: fact.value for name, fact in inputs.items()}
            if node.op_type in ("Shape", "Size") and (shape := inputs[node.input[0]].shape) is not None:
                feeds[node.input[0]] = np.broadcast_to(np.uint8(0), shape)
            if any(value is None for value in feeds.values()):
                return None
            sources, results = ([*map(helper.make_empty_tensor_value_info, names)] for names in (feeds, node.output))
            alone = ReferenceEvaluator(helper.make_graph([node], "fold", sources, results), opsets=self._opsets)
            (value,) = alone.run(None, feeds)
            element = helper.tensor_dtype_to_np_dtype(kind.tensor_type.elem_type)
            return np.asarray(value, element).reshape(fixed_shape(kind))
        except (RuntimeError, ValueError, TypeError, IndexError):
            return None  # if a shape depends on this, the user is asked for it
