"""The nodes of a model as the operators of one graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from snugfit._problem import MayShare, Operator
from snugfit.onnx._in_place import InPlace
from snugfit.onnx._index import Graph, Tensors


class Operators:
    """A subgraph's nodes come between operators that stand for its start and its end.

    No node can move past those, since it would then run in the middle of a node that it does not belong to.
    """

    def __init__(self, graph: Graph, in_place: InPlace | None) -> None:
        self._in_place = in_place
        self.all: list[Operator] = []
        self._runs: list[tuple[Graph, range, int]] = []  # some nodes, and the position of the first one's operator
        self._barrier: tuple[int, ...] = ()
        self._add_graph(graph)
        if not self.all:
            self.all.append(Operator("nothing"))

    def nodes_in(self, order: Iterable[int]) -> Iterator[tuple[Graph, int]]:
        nodes = {first + at: (graph, node) for graph, run, first in self._runs for at, node in enumerate(run)}
        return (nodes[operator] for operator in order if operator in nodes)

    def _add_graph(self, graph: Graph) -> None:
        entries = self._in_place.entries_of(graph) if self._in_place else [()] * len(graph.names)
        start = 0
        for node in graph.control:
            self._add_nodes(graph, range(start, node), entries)
            self._add_control(graph, node)
            start = node + 1
        self._add_nodes(graph, range(start, len(graph.names)), entries)

    def _add_nodes(self, graph: Graph, run: range, entries: Sequence[Sequence[MayShare]]) -> None:
        self._runs.append((graph, run, len(self.all)))
        columns = (column[run.start : run.stop] for column in (graph.names, graph.reads, graph.writes, entries))
        rows = zip(*columns, repeat(self._barrier), repeat(0))
        self.all += map(tuple.__new__, repeat(Operator), rows)  # three times as fast as the constructor

    def _add_control(self, graph: Graph, node: int) -> None:
        """A loop comes round again, so all that the node uses lasts until it ends, and so do a body's inputs."""
        name, control = graph.names[node], graph.control[node]
        held = (*graph.reads[node], *control.captured, *graph.writes[node])
        self._runs.append((graph, range(node, node + 1), len(self.all)))
        self._add_barrier(name, graph.reads[node], graph.writes[node])
        for attribute, body in control.bodies.items():
            if body.inputs:
                self._add_barrier(f"{name}#start of {attribute}", (), tuple(body.inputs))
            self._add_graph(body)
            self._add_barrier(f"{name}#end of {attribute}", (*held, *body.inputs, *body.outputs), ())

    def _add_barrier(self, name: str, reads: Tensors, writes: Tensors) -> None:
        earlier = tuple(range(max(self._barrier, default=0), len(self.all)))
        self._barrier = (len(self.all),)
        self.all.append(Operator(name, sorted({tensor for tensor in reads if tensor >= 0}), writes, after=earlier))
