"""Lifetimes and sizes, for a runtime that runs nodes one at a time, in the file's order, and none in place."""

from __future__ import annotations

import re
from collections import ChainMap
from functools import cache
from math import prod

from onnx import GraphProto, NodeProto, TensorProto, TypeProto, helper

from snugfit._adapter import ModelError, Tensor, round_up
from snugfit.onnx._graphs import fixed_shape, is_constant, subgraphs, types_of

_MOST_BYTES = 2**61

# None stands for a constant, which is not in the arena.
Scope = ChainMap[str, "Tensor | None"]


def tensors_of(graph: GraphProto) -> list[Tensor]:
    timeline = _Timeline()
    timeline.run(graph, ChainMap(), "")
    if timeline.unsized:
        raise ModelError(_explain(graph, timeline.unsized))
    if sum(tensor.size for tensor in timeline.tensors) >= _MOST_BYTES:
        largest = max(timeline.tensors, key=lambda tensor: tensor.size)
        raise ModelError(f"the tensors add up to 2^61 bytes or more; {largest.name!r} has {largest.size:,}")
    return timeline.tensors


@cache
def _bits_of(element: int) -> int | None:
    if element in (TensorProto.UNDEFINED, TensorProto.STRING):
        return None
    packed = re.fullmatch(r"(?:U?INT|FLOAT)([246])(?:E\w+)?", TensorProto.DataType.Name(element))
    return int(packed[1]) if packed else 8 * int(helper.tensor_dtype_to_np_dtype(element).itemsize)


def _bytes_of(kind: TypeProto | None) -> int | None:
    if kind is None or (shape := fixed_shape(kind)) is None or (bits := _bits_of(kind.tensor_type.elem_type)) is None:
        return None
    return round_up(prod(shape) * bits, 8) // 8


class _Timeline:
    """A step for each node, with those of a subgraph inside the node that runs it."""

    def __init__(self) -> None:
        self.tensors: list[Tensor] = []
        self.unsized: list[tuple[str, TypeProto | None, str]] = []
        self._names: set[str] = set()
        self._step = 0

    def run(self, graph: GraphProto, outer: Scope, path: str) -> list[Tensor]:
        """Returns the tensors that the graph captures from those around it."""
        types = types_of(graph)
        weights = [each.name for each in graph.initializer] + [each.values.name for each in graph.sparse_initializer]
        scope = outer.new_child(dict.fromkeys(weights))
        captured: list[Tensor] = []
        start = self._step

        def new_name(name: str) -> str:
            if name in scope.maps[0] or path + name in self._names:
                raise ModelError(f"more than one tensor is named {path + name!r}")
            self._names.add(path + name)
            return name

        def define(name: str, origin: str) -> Tensor:
            size = _bytes_of(types.get(new_name(name)))
            if size is None:
                self.unsized.append((name, types.get(name), origin))
            tensor = scope[name] = Tensor(path + name, size or 0, self._step, self._step)
            self.tensors.append(tensor)
            return tensor

        def keep_until_now(tensors: list[Tensor]) -> None:
            for tensor in tensors:
                tensor.last = self._step
                if tensor.first < start:
                    captured.append(tensor)

        inputs = [define(each.name, "an input") for each in graph.input if each.name not in scope.maps[0]]
        for at, node in enumerate(graph.node):
            if is_constant(node):
                scope.update(dict.fromkeys(map(new_name, node.output)))
                continue
            self._step += 1
            used = _look_up(list(node.input), scope)
            made = [define(name, f"from {node.op_type}") for name in node.output if name]
            # A loop comes round again, so what it captures must outlast the whole node.
            for attribute, inner in subgraphs(node):
                self._step += 1
                used += self.run(inner, scope, f"{path}{node.op_type}{at}.{attribute}/")
                if node.op_type == "Loop":
                    _require_room_for_state(node, inner, types)
            keep_until_now(used + made)
        # A loop's outputs are copied to its inputs for the next round.
        keep_until_now(_look_up([each.name for each in graph.output], scope) + (inputs if path else []))
        return captured


def _require_room_for_state(loop: NodeProto, body: GraphProto, types: dict[str, TypeProto]) -> None:
    """ONNX lets a loop's state change its shape, so inference takes the shapes declared for it on trust."""
    inner = types_of(body)
    for first, entering, leaving, last in zip(
        loop.input[2:], body.input[2:], body.output[1:], loop.output, strict=False
    ):
        needed = max(_bytes_of(types.get(first)) or 0, _bytes_of(inner[leaving.name]) or 0)
        for name, kind in ((entering.name, inner[entering.name]), (last, types.get(last))):
            if (size := _bytes_of(kind)) is not None and size < needed:
                raise ModelError(f"{name!r} is declared with {size:,} bytes, but its loop carries {needed:,} in it")


def _look_up(names: list[str], scope: Scope) -> list[Tensor]:
    try:
        return [tensor for name in names if name and (tensor := scope[name])]
    except KeyError as error:
        raise ModelError(f"{error} is used before any node makes it") from None


def _explain(graph: GraphProto, unsized: list[tuple[str, TypeProto | None, str]]) -> str:
    types = types_of(graph)
    dims = [dim.dim_param for each in graph.input for dim in types[each.name].tensor_type.shape.dim]
    if unbound := [name for name in dict.fromkeys(dims) if name and not name.startswith("unk__")]:
        return f"these dimensions are unbound: {', '.join(unbound)}; give each a length, as in --dim {unbound[0]}=1"
    name, kind, origin = unsized[0]
    known = helper.printable_type(kind) if kind is not None and kind.HasField("tensor_type") else None
    if known is None:
        return f"{name!r} ({origin}) is not a tensor, or its type is neither declared nor inferred"
    if fixed_shape(kind) is not None:
        return f"the elements of {name!r} ({origin}; {known}) have no fixed size"
    others = f", nor that of {len(unsized) - 1:,} later tensors" if len(unsized) > 1 else ""
    return f"the shape of {name!r} ({origin}; {known}) is not fixed{others}; give it, as in --shape {name}=1x8"
