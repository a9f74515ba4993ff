"""A model as the compiled module indexes it: tensors are numbers, and whatever repeats is listed once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from onnx import AttributeProto, GraphProto, ModelProto, NodeProto

from snugfit._adapter import ModelError
from snugfit.onnx._facts import UNKNOWN, Fact
from snugfit.onnx._graphs import domain_of, path_of
from snugfit.onnx._source import Source
from snugfit.onnx._weights import fact_of_constant

# From 0 up these are the problem's buffers. Others are constants, or operands that are left out.
Tensors = tuple[int, ...]


class Control(NamedTuple):
    """Of a node that runs subgraphs."""

    bodies: dict[str, Graph]
    captured: Tensors
    """The tensors of the node's own graph that they use."""


class Graph(NamedTuple):
    path: str
    """What the names of its tensors start with."""
    tensors: range
    inputs: range
    outputs: Tensors
    was_sorted: bool
    # An entry for each node but the Constants, in an order in which they can run.
    positions: Sequence[int]
    kinds: Sequence[int]
    signatures: Sequence[int]
    """Equal for nodes of one kind whose outputs are declared alike."""
    names: Sequence[str]
    operands: Sequence[Tensors]
    reads: Sequence[Tensors]
    writes: Sequence[Tensors]
    control: Mapping[int, Control]

    def with_bodies(self) -> Iterator[Graph]:
        yield self
        for control in self.control.values():
            for body in control.bodies.values():
                yield from body.with_bodies()


class Index:
    def __init__(self, source: Source, *, constant_defaults: bool) -> None:
        header, graph, names, declared, declarations, kinds, constants, defaults, files = source.index(
            constant_defaults=constant_defaults
        )
        self.opsets = {domain_of(each.domain): each.version for each in ModelProto.FromString(header).opset_import}
        self.kinds: list[NodeProto] = [*map(NodeProto.FromString, kinds)]
        """Nodes without graphs. Each operand and result is named by its place, and the standard domain is empty."""
        self.graph = self._graph_of(graph, "")
        self.graphs = list(self.graph.with_bodies())
        self.bare_names: Sequence[str] = names
        self.names = self._paths()
        self.declaration_of: Sequence[int] = declared
        self.declarations = [[each.type for each in GraphProto.FromString(text).value_info] for text in declarations]
        facts = [fact_of_constant(AttributeProto.FromString(each), source.folders) for each in constants]
        self.constants = [*reversed(facts), UNKNOWN]
        """A negative tensor counts from the end of these."""
        self.defaults: dict[int, Fact] = {tensor: self.constants[constant] for tensor, constant in defaults}
        """Of the inputs that have an initializer."""
        self.weight_files = sorted(map(os.fsdecode, set(files)))

    def _graph_of(self, raw: Sequence[Any], path: str) -> Graph:
        first, end_of_inputs, end, *fields, raw_control = raw
        control: dict[int, Control] = {}
        graph = Graph._make((path, range(first, end), range(first, end_of_inputs), *fields, control))
        for node, (bodies, captured) in raw_control.items():
            place = path, graph.positions[node], self.kinds[graph.kinds[node]]
            control[node] = Control(
                {name: self._graph_of(body, path_of(*place, name)) for name, body in bodies}, captured
            )
            if len(control[node].bodies) < len(bodies):
                raise ModelError(f"{graph.names[node]!r} has two graphs of one name")
        return graph

    def _paths(self) -> list[str]:
        names = list(self.bare_names)
        taken = {names[tensor] for tensor in self.graph.tensors} if self.graph.control else set()
        for graph in self.graphs[1:]:
            for tensor in graph.tensors:
                name = names[tensor] = graph.path + names[tensor]
                if name in taken:
                    raise ModelError(f"more than one tensor is named {name!r}")
                taken.add(name)
        return names
