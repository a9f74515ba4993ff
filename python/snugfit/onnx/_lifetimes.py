"""Lifetimes, for a runtime that runs nodes one at a time, in the file's order, and none in place."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, Sequence

from onnx import GraphProto

from snugfit._adapter import ModelError, Tensor
from snugfit.onnx._facts import Fact
from snugfit.onnx._graphs import initializer_names, operator_of, path_of, subgraphs

_MOST_BYTES = 2**61

# None stands for a constant, which is not in the arena.
Scope = ChainMap[str, "Tensor | None"]


def tensors_of(graph: GraphProto, facts: Mapping[str, Fact], advice: Sequence[str]) -> list[Tensor]:
    """`advice` lists other ways out, for the error about a shape that is not fixed."""
    timeline = _Timeline(facts)
    timeline.run(graph, ChainMap(), "")
    if timeline.unsized:
        raise ModelError(_explain(graph, timeline.unsized, advice))
    if sum(tensor.size for tensor in timeline.tensors) >= _MOST_BYTES:
        largest = max(timeline.tensors, key=lambda tensor: tensor.size)
        raise ModelError(f"the tensors add up to 2^61 bytes or more; {largest.name!r} has {largest.size:,}")
    return timeline.tensors


class _Timeline:
    """A step for each node, with those of a subgraph inside the node that runs it."""

    def __init__(self, facts: Mapping[str, Fact]) -> None:
        self._facts = facts
        self.tensors: list[Tensor] = []
        self.unsized: list[tuple[str, Fact, str]] = []
        self._names: set[str] = set()
        self._step = 0

    def run(self, graph: GraphProto, outer: Scope, path: str) -> list[Tensor]:
        """Returns the tensors that the graph captures from those around it."""
        fed = {each.name for each in graph.input if path + each.name in self._facts}
        scope = outer.new_child(dict.fromkeys(name for name in initializer_names(graph) if name not in fed))
        captured: list[Tensor] = []
        start = self._step

        def new_name(name: str) -> str:
            if name in scope.maps[0] or path + name in self._names:
                raise ModelError(f"more than one tensor is named {path + name!r}")
            self._names.add(path + name)
            return name

        def define(name: str, origin: str) -> Tensor:
            fact = self._facts[path + new_name(name)]
            if fact.size is None:
                self.unsized.append((name, fact, origin))
            tensor = scope[name] = Tensor(path + name, fact.size or 0, self._step, self._step)
            self.tensors.append(tensor)
            return tensor

        def keep_until_now(tensors: list[Tensor]) -> None:
            for tensor in tensors:
                tensor.last = self._step
                if tensor.first < start:
                    captured.append(tensor)

        inputs = [define(each.name, "an input") for each in graph.input if each.name not in scope.maps[0]]
        for at, node in enumerate(graph.node):
            if operator_of(node) == "Constant":
                scope.update(dict.fromkeys(map(new_name, node.output)))
                continue
            self._step += 1
            used = _look_up(list(node.input), scope)
            made = [define(name, f"from {node.op_type}") for name in node.output if name]
            # A loop comes round again, so what it captures must outlast the whole node.
            for attribute, inner in subgraphs(node):
                self._step += 1
                used += self.run(inner, scope, path_of(path, at, node, attribute))
            keep_until_now(used + made)
        # A loop's outputs are copied to its inputs for the next round.
        keep_until_now(_look_up([each.name for each in graph.output], scope) + (inputs if path else []))
        return captured


def _look_up(names: list[str], scope: Scope) -> list[Tensor]:
    try:
        return [tensor for name in names if name and (tensor := scope[name])]
    except KeyError as error:
        raise ModelError(f"{error} is used before any node makes it") from None


def _explain(graph: GraphProto, unsized: list[tuple[str, Fact, str]], advice: Sequence[str]) -> str:
    lengths = {name: fact.dims or () for name, fact, _ in unsized}
    dims = [
        dim.dim_param
        for each in graph.input
        for dim, length in zip(each.type.tensor_type.shape.dim, lengths.get(each.name, ()), strict=False)
        if length is None
    ]
    if unbound := [name for name in dict.fromkeys(dims) if name and not name.startswith("unk__")]:
        return f"these dimensions are unbound: {', '.join(unbound)}; give each a length, as in --dim {unbound[0]}=1"
    name, fact, origin = unsized[0]
    if not fact.element:
        return f"{name!r} ({origin}) is not a tensor, or its type is neither declared nor inferred"
    if fact.is_bounded:
        return f"the elements of {name!r} ({origin}; {fact}) have no fixed size"
    others = f", nor that of {len(unsized) - 1:,} later tensors" if len(unsized) > 1 else ""
    ways = "; or ".join([f"give the largest, as in --shape {name}=1x8", *advice])
    return f"the shape of {name!r} ({origin}; {fact}) is not fixed{others}; {ways}"
