"""Gives every tensor a fixed shape, by binding dimensions and running ONNX's shape inference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

import onnx
import onnx.inliner
from onnx import GraphProto, ModelProto, TensorProto, helper

from snugfit._adapter import ModelError
from snugfit.onnx._folding import Folder
from snugfit.onnx._graphs import SMALL, all_graphs, declarations, fixed_shape, types_of


def copy_of(model: ModelProto) -> ModelProto:
    copy = ModelProto()
    copy.CopyFrom(model)
    return copy


def with_shapes(model: ModelProto, dims: Mapping[str, int], shapes: Mapping[str, Sequence[int]]) -> ModelProto:
    """Consumes the model, and returns one with the same nodes and as many fixed shapes as can be inferred."""
    _drop_weights(model)
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    _bind_dims(model, dims)
    model = _infer(model)
    if shapes:
        _bind_shapes(model, shapes)
        model = _infer(model)

    # Only a node with subgraphs, or of another domain, holds a chain of shapes up until the next round.
    folded = copy_of(model)
    folder = Folder(model)
    while not all(map(_all_fixed, all_graphs(folded.graph))) and folder.fold(folded.graph, {}):
        folded = _infer(folded)
    for graph, inferred in zip(all_graphs(model.graph), all_graphs(folded.graph), strict=True):
        del graph.value_info[:]
        graph.value_info.extend(declarations(inferred))
    return model


def _drop_weights(model: ModelProto) -> None:
    for graph in all_graphs(model.graph):
        constants = [each.t for node in graph.node for each in node.attribute if each.HasField("t")]
        for tensor in [*graph.initializer, *constants]:
            if prod(tensor.dims) > SMALL:
                tensor.CopyFrom(TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims))
                tensor.data_location = TensorProto.EXTERNAL


def _bind_dims(model: ModelProto, dims: Mapping[str, int]) -> None:
    named = [
        dim
        for graph in all_graphs(model.graph)
        for value in declarations(graph)
        for dim in value.type.tensor_type.shape.dim
        if dim.dim_param or dim.dim_value < 0
    ]
    known = {dim.dim_param for dim in named} - {""}
    for name, length in dims.items():
        if name not in known:
            raise ModelError(f"no dimension is named {name!r}; the model has: {', '.join(sorted(known)) or 'none'}")
        _require_length(name, length)
    for dim in named:
        if dim.dim_param in dims:
            dim.dim_value = dims[dim.dim_param]
        elif not dim.dim_param:  # some exporters write -1 for a length that is open
            dim.ClearField("dim_value")


def _require_length(name: str, length: int) -> None:
    if not 0 <= length < 2**63:
        raise ModelError(f"{name!r} cannot have the length {length}")


def _bind_shapes(model: ModelProto, shapes: Mapping[str, Sequence[int]]) -> None:
    for name, shape in shapes.items():
        values = [value for graph in all_graphs(model.graph) for value in declarations(graph) if value.name == name]
        if not values:
            raise ModelError(f"no tensor of a known type is named {name!r}")
        for length in shape:
            _require_length(name, length)
        for value in values:
            kind = value.type.tensor_type
            stated = [dim.dim_value if dim.HasField("dim_value") else None for dim in kind.shape.dim]
            agrees = len(stated) == len(shape) and all(a in (None, b) for a, b in zip(stated, shape, strict=True))
            if kind.HasField("shape") and not agrees:
                raise ModelError(f"{name!r} is {helper.printable_type(value.type)}, so it cannot be {list(shape)}")
            value.type.CopyFrom(helper.make_tensor_type_proto(kind.elem_type, shape))


def _infer(model: ModelProto) -> ModelProto:
    try:
        return onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
        raise ModelError(f"shape inference failed: {str(error).splitlines()[0]}") from error


def _all_fixed(graph: GraphProto) -> bool:
    types = types_of(graph)
    return all(fixed_shape(types.get(name)) is not None for node in graph.node for name in node.output if name)
