"""Tells the weights from the inputs, and drops their data."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

from onnx import ModelProto, TensorProto

from snugfit._adapter import ModelError
from snugfit.onnx._facts import SMALL, Fact, facts_of_initializers
from snugfit.onnx._graphs import all_graphs, initializer_names

# From this version on, an initializer that is also an input is only a default.
_IR_WITH_DEFAULTS = 4


def drop_weights(model: ModelProto) -> None:
    for graph in all_graphs(model.graph):
        constants = [each.t for node in graph.node for each in node.attribute if each.HasField("t")]
        for tensor in [*graph.initializer, *constants]:
            if prod(tensor.dims) > SMALL:
                tensor.CopyFrom(TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims))
                tensor.data_location = TensorProto.EXTERNAL


def take_defaults(model: ModelProto) -> dict[str, Fact]:
    """Makes plain inputs of the initializers that a caller may override."""
    graph = model.graph
    inputs = {each.name for each in graph.input} if model.ir_version >= _IR_WITH_DEFAULTS else set()
    if inputs.isdisjoint(initializer_names(graph)):
        return {}
    defaults = {name: fact for name, fact in facts_of_initializers(graph).items() if name in inputs}
    dense = [each for each in graph.initializer if each.name not in inputs]
    sparse = [each for each in graph.sparse_initializer if each.values.name not in inputs]
    del graph.initializer[:], graph.sparse_initializer[:]
    graph.initializer.extend(dense)
    graph.sparse_initializer.extend(sparse)
    return defaults


def require_room_for(defaults: Mapping[str, Fact], facts: Mapping[str, Fact]) -> None:
    for name, default in defaults.items():
        if (room := facts[name].size) is not None and room < (default.size or 0):
            raise ModelError(f"{name!r} is {facts[name]}, but its default is {default}")
