"""Tells the weights from the inputs, finds the files that hold them, and drops their data."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from math import prod
from pathlib import Path

from google.protobuf.message import Message
from onnx import ModelProto, TensorProto, load

from snugfit._adapter import ModelError, real_path
from snugfit.onnx._facts import SMALL, Fact, facts_of_initializers
from snugfit.onnx._graphs import all_graphs, initializer_names

# From this version on, an initializer that is also an input is only a default.
_IR_WITH_DEFAULTS = 4


def _tensors_in(message: Message) -> Iterator[TensorProto]:
    """At any depth, so in attributes, sparse tensors and functions too."""
    if isinstance(message, TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if isinstance(value, Message) else value:
                yield from _tensors_in(inner)


def external_files(model: Path) -> set[Path]:
    """Where the model is a link, a runtime may look beside the link or beside its target."""
    tensors = _tensors_in(load(model, format="protobuf", load_external_data=False))
    names = {os.fsdecode(entry.value) for each in tensors for entry in each.external_data if entry.key == "location"}
    return {folder / name for folder in (model.parent, real_path(model).parent) for name in names}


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
