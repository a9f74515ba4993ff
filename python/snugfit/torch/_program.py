"""A PyTorch graph in plain data, whether it came from a file or from memory. Values go by their names."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Symbolic(NamedTuple):
    expression: str
    """As SymPy's `srepr` spells it."""
    example: int | None


class TensorType(NamedTuple):
    dtype: object
    element_size: int
    device: str
    sizes: Sequence[int | Symbolic]
    strides: Sequence[int | Symbolic]
    offset: int | Symbolic
    """In its storage, in elements."""
    is_complex: bool


class Signature(NamedTuple):
    """Of an operator outside ATen, by the names of its arguments."""

    changed: Collection[str]
    viewed: str | None


@dataclass(slots=True, eq=False)
class Call:
    target: str
    """Such as "aten.add.Tensor"."""
    module: str | None
    """None if it was not recorded."""
    tensors: dict[str, list[str]] = field(default_factory=dict)
    """Those in each argument that has any."""
    keywords: list[str] = field(default_factory=list)
    """The arguments among those that go only by name."""
    settings: dict[str, object] = field(default_factory=dict)
    """The arguments that are plain numbers, truth values or text."""
    needs: list[str] = field(default_factory=list)
    """All the values that it takes, tensors or not."""
    results: list[str] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    signature: Signature | None = None

    @property
    def namespace(self) -> str:
        return self.target.partition(".")[0]

    @property
    def kind(self) -> str:
        return self.target.partition(".")[2].partition(".")[0]


class Body(NamedTuple):
    inputs: list[str]
    calls: list[Call]
    outputs: list[str]
    types: Mapping[str, TensorType]
    """Of the values that are tensors."""


class Program(NamedTuple):
    body: Body
    weights: Mapping[str, str]
    """The inputs that are parameters, buffers or constants, each with its path in the model."""
    ranges: Mapping[str, tuple[int | None, int | None]]
    """The least and the most that each symbol can be."""
