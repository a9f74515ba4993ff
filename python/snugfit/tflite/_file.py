"""What planning needs of a `.tflite` file. Tensors go by their positions in a plan: one subgraph after another."""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from snugfit._adapter import ModelError, round_up
from snugfit.tflite._flatbuffer import Tables

__all__ = ["ALIGNMENT", "ELEMENT_SIZES", "IDENTIFIER", "File", "Operator", "Tensor", "refusing_damage", "schema"]

ALIGNMENT = 16
IDENTIFIER = b"TFL3"

_TYPES_BY_SIZE = {
    1: "BOOL INT8 UINT8 INT4 UINT4 INT2 FLOAT8_E4M3FN FLOAT8_E5M2",  # the runtime does not pack activations
    2: "INT16 UINT16 FLOAT16 BFLOAT16",
    4: "INT32 UINT32 FLOAT32",
    8: "INT64 UINT64 FLOAT64 COMPLEX64",
    16: "COMPLEX128",
}
ELEMENT_SIZES = {name: size for size, names in _TYPES_BY_SIZE.items() for name in names.split()}

_TYPES, _KINDS = (
    {code: name for name, code in vars(names).items() if name.isupper()}
    for names in (schema.TensorType, schema.BuiltinOperator)
)
_CALLEES = {
    "IF": ("thenSubgraphIndex", "elseSubgraphIndex"),
    "WHILE": ("condSubgraphIndex", "bodySubgraphIndex"),
    "CALL_ONCE": ("initSubgraphIndex",),
}
_MAX_STEPS = 1_000_000
_MAX_DEPTH = 100


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except (struct.error, IndexError, TypeError, ValueError) as error:
        raise ModelError("the model is damaged or cut short") from error


@dataclass(slots=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    type: str
    is_variable: bool
    weights: tuple[int, int] | None
    """Where they begin and end in the file."""
    table: int

    @property
    def short_name(self) -> str:
        """The converter joins the names of all that it fused, the last operation's first."""
        return self.name.partition(";")[0] or "tensor"

    @property
    def is_activation(self) -> bool:
        """The runtime keeps weights and variables apart, for the whole run."""
        return not (self.weights or self.is_variable)

    def arena_bytes(self) -> int:
        if not self.is_activation or self.type == "RESOURCE":  # VAR_HANDLE keeps a handle in its own state
            return 0
        if self.type not in ELEMENT_SIZES or min(self.shape, default=0) < 0:
            raise ModelError(f"the tensor {self.name!r} has no fixed size")
        return round_up(prod(self.shape) * ELEMENT_SIZES[self.type], ALIGNMENT)


class Operator(NamedTuple):
    kind: str
    """As the schema spells it, such as CONV_2D or CUSTOM."""
    custom_name: str
    inputs: tuple[int, ...]
    """Negative for an optional one that is left out."""
    outputs: tuple[int, ...]
    table: int


class Subgraph(NamedTuple):
    tensors: range
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    operators: list[Operator]
    table: int


class Metadata(NamedTuple):
    name: str
    contents: tuple[int, int]
    table: int


class File:
    def __init__(self, data: bytes) -> None:
        if data[4:8] != IDENTIFIER:
            raise ModelError("this is not a TensorFlow Lite model")
        self.data = data
        self.tensors: list[Tensor] = []
        self.subgraphs: list[Subgraph] = []
        self.calls: Counter[int] = Counter()
        """How many places each subgraph is run from."""
        self._steps = 0
        with refusing_damage():
            self._read()
        self._count_calls(0, depth=0)
        self._resolve_stretched_dimensions()

    def operators(self) -> list[Operator]:
        """Those of the subgraphs that run."""
        return [operator for graph in self.calls for operator in self.subgraphs[graph].operators]

    def options(self, operator: Operator) -> Any:  # noqa: ANN401
        """An object of the generated schema, or None."""
        view = schema.Operator()
        view.Init(self.data, operator.table)
        with refusing_damage():
            return schema.BuiltinOptionsCreator(view.BuiltinOptionsType(), view.BuiltinOptions())

    def callees(self, operator: Operator) -> list[int]:
        if operator.kind not in _CALLEES:
            return []
        options = self.options(operator)
        return [_within(getattr(options, name, -1), len(self.subgraphs)) for name in _CALLEES[operator.kind]]

    def _read(self) -> None:
        root = Tables.root(self.data)
        (codes,), (subgraphs,), (buffers,), (metadata,) = (root.children(slot) for slot in (1, 2, 4, 6))
        if not subgraphs.positions or not buffers.positions:
            raise ModelError("the model has no subgraph or no buffer")
        if max(buffers.numbers(1, "Q")) > 1:
            raise ModelError("the weights lie outside the flatbuffer, where TFLite Micro does not look")
        self.buffer_tables = buffers.positions
        contents = buffers.spans(0)
        if any(buffer >= len(contents) for buffer in metadata.numbers(1, "I")):
            raise ModelError("the model's metadata refers to a buffer that it lacks")
        entries = zip(metadata.strings(0), metadata.numbers(1, "I"), metadata.positions, strict=True)
        self.metadata = [Metadata(name, contents[buffer], table) for name, buffer, table in entries]
        kinds = [
            (_KINDS.get(max(old, new), "UNKNOWN"), custom_name)
            for old, new, custom_name in zip(
                codes.numbers(0, "b"), codes.numbers(3, "i"), codes.strings(1), strict=True
            )
        ]
        weights = [span if span[0] < span[1] else None for span in contents]
        for tensors, inputs, outputs, operators, table in zip(
            subgraphs.children(0),
            subgraphs.integers(1),
            subgraphs.integers(2),
            subgraphs.children(3),
            subgraphs.positions,
            strict=True,
        ):
            own = range(len(self.tensors), len(self.tensors) + len(tensors.positions))
            self.tensors += _read_tensors(tensors, weights)
            ends = _renumbered([inputs, outputs], own)
            self.subgraphs.append(Subgraph(own, ends[0], ends[1], _read_operators(operators, kinds, own), table))

    def _count_calls(self, graph: int, depth: int) -> None:
        operators = self.subgraphs[graph].operators
        self.calls[graph] += 1
        self._steps += 1 + len(operators)
        if depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            raise ModelError(f"subgraphs call themselves, or take more than {_MAX_STEPS:,} steps")
        for operator in operators:
            for callee in self.callees(operator):
                self._count_calls(callee, depth + 1)

    def _resolve_stretched_dimensions(self) -> None:
        """RESHAPE gives a -1 in its output's shape what is left of its input's length."""
        for kind, _, inputs, outputs, _ in self.operators():
            if kind == "RESHAPE" and inputs and outputs and min(inputs[0], outputs[0]) >= 0:
                source, result = self.tensors[inputs[0]], self.tensors[outputs[0]]
                if result.shape.count(-1) == 1 and (rest := -prod(result.shape)) > 0:
                    result.shape = tuple(prod(source.shape) // rest if each == -1 else each for each in result.shape)


def _within(index: int, count: int) -> int:
    if not 0 <= index < count:
        raise ModelError("the model refers to a tensor, buffer, operator or subgraph that it lacks")
    return index


def _renumbered(lists: list[tuple[int, ...]], own: range) -> list[tuple[int, ...]]:
    """From a subgraph's own numbers to the plan's."""
    _within(max((max(indices) for indices in lists if indices), default=-1) + 1, len(own) + 1)
    return [tuple(at if at < 0 else own[at] for at in indices) for indices in lists] if own.start else lists


def _read_tensors(tables: Tables, weights: list[tuple[int, int] | None]) -> list[Tensor]:
    buffers = tables.numbers(2, "I")
    _within(max(buffers, default=0), len(weights))
    tables.targets(4)  # so that a file which ends before some quantisation is refused
    return list(
        map(
            Tensor,
            tables.strings(3),
            tables.integers(0),
            [_TYPES.get(code, "UNKNOWN") for code in tables.numbers(1, "b")],
            map(bool, tables.numbers(5, "B")),
            [weights[buffer] for buffer in buffers],
            tables.positions,
        )
    )


def _read_operators(tables: Tables, kinds: list[tuple[str, str]], own: range) -> list[Operator]:
    tables.targets(4)  # likewise for options
    inputs, outputs = (_renumbered(tables.integers(slot), own) for slot in (1, 2))
    rows = zip(tables.numbers(0, "I"), inputs, outputs, tables.positions, strict=True)
    return [Operator(*kinds[_within(code, len(kinds))], reads, writes, table) for code, reads, writes, table in rows]
