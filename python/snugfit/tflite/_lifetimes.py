"""Lifetimes and sizes, by the rules of the runtime's own planner."""

from __future__ import annotations

from math import prod
from typing import Any

from snugfit._adapter import ModelError, Tensor, round_up
from snugfit.tflite._flatbuffer import builtin_code, indices, schema

ALIGNMENT = 16

_NEVER = -1  # the step of a tensor that no operator writes
_MAX_STEPS = 1_000_000
_MAX_DEPTH = 100
_TYPES_BY_SIZE = {
    1: "BOOL INT8 UINT8 INT4 UINT4 INT2 FLOAT8_E4M3FN FLOAT8_E5M2",  # the runtime does not pack activations
    2: "INT16 UINT16 FLOAT16 BFLOAT16",
    4: "INT32 UINT32 FLOAT32 RESOURCE",
    8: "INT64 UINT64 FLOAT64 COMPLEX64",
    16: "COMPLEX128",
}
_ELEMENT_SIZES = {
    getattr(schema.TensorType, name, None): size for size, names in _TYPES_BY_SIZE.items() for name in names.split()
}


def arena_bytes(model: Any, tensor: Any) -> int:  # noqa: ANN401
    """0 for a weight, and for a variable: the runtime keeps those apart, for the whole run."""
    weights = model.buffers[tensor.buffer].data
    if tensor.isVariable or (weights is not None and len(weights) > 0):
        return 0
    shape = indices(tensor.shape)
    if tensor.type not in _ELEMENT_SIZES or any(length < 0 for length in shape):
        raise ModelError(f"the tensor {(tensor.name or b'').decode(errors='replace')!r} has no fixed size")
    return round_up(prod(shape) * _ELEMENT_SIZES[tensor.type], ALIGNMENT)


def callees(model: Any, operator: Any) -> list[int]:  # noqa: ANN401
    options = operator.builtinOptions
    match builtin_code(model, operator):
        case schema.BuiltinOperator.IF:
            return [options.thenSubgraphIndex, options.elseSubgraphIndex]
        case schema.BuiltinOperator.WHILE:
            return [options.condSubgraphIndex, options.bodySubgraphIndex]
        case schema.BuiltinOperator.CALL_ONCE:
            return [options.initSubgraphIndex]
    return []


class Timeline:
    """A step for each operator, with those of a subgraph inside the operator that calls it."""

    def __init__(self, model: Any) -> None:  # noqa: ANN401
        self._model = model
        self._step = 0
        self.runs: dict[tuple[int, int], tuple[int, int]] = {}
        """The first and last step of each subgraph's each operator that runs."""
        self.entered: set[int] = set()
        """The subgraphs that run."""
        try:
            self._tensors = [
                [
                    Tensor(f"{graph}:{at}", arena_bytes(model, tensor), _NEVER, _NEVER)
                    for at, tensor in enumerate(subgraph.tensors or [])
                ]
                for graph, subgraph in enumerate(model.subgraphs)
            ]
            self._run(0, depth=0)
        except (IndexError, AttributeError, TypeError) as error:
            raise ModelError("the model refers to a tensor, buffer, operator or subgraph that it lacks") from error
        self.tensors = [tensor for subgraph in self._tensors for tensor in subgraph]
        """In the order of the metadata."""

    def _run(self, graph: int, depth: int) -> None:
        if graph < 0:
            raise IndexError(graph)
        if depth > _MAX_DEPTH or self._step > _MAX_STEPS:
            raise ModelError(f"subgraphs call themselves, or take more than {_MAX_STEPS:,} steps")
        subgraph = self._model.subgraphs[graph]
        self.entered.add(graph)
        self._touch(graph, subgraph.inputs, writes=True)
        for at, operator in enumerate(subgraph.operators or []):
            self._step += 1
            first, _ = self.runs.get((graph, at), (self._step, 0))
            self._touch(graph, operator.outputs, writes=True)
            for callee in callees(self._model, operator):
                self._step += 1
                self._run(callee, depth + 1)
            self._touch(graph, operator.inputs, writes=False)
            self._touch(graph, operator.outputs, writes=False)
            self.runs[graph, at] = (first, self._step)
        self._touch(graph, subgraph.outputs, writes=True)

    def _touch(self, graph: int, vector: Any, *, writes: bool) -> None:  # noqa: ANN401
        for index in indices(vector):
            if index < 0:  # an optional operand, left out
                continue
            tensor = self._tensors[graph][index]
            if writes and tensor.first == _NEVER:
                tensor.first = self._step
            tensor.last = self._step
