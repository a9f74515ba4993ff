"""What is known of a tensor before the model runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, TypeProto, helper

from snugfit._adapter import round_up
from snugfit.onnx._spans import Number, Span, either, high, product

# Elements: a larger tensor is data, not a shape.
SMALL = 256

Shape: TypeAlias = Sequence[Number]


class Fact:
    """It is never changed. None in `dims` stands for a length that is open, and in place of them for a rank.

    `value` is an array of objects if some of its elements are spans.
    """

    def __init__(
        self,
        element: int = TensorProto.UNDEFINED,
        dims: tuple[Number | None, ...] | None = None,
        value: NDArray[Any] | None = None,
    ) -> None:
        self.element, self.dims, self.value = element, dims, value
        self.shape: Shape = [length for length in dims or () if length is not None]
        """Of a tensor that is bounded."""
        self.is_bounded = bool(element) and dims is not None and len(dims) == len(self.shape)
        self.shape_varies = Span in map(type, self.shape)
        self.value_varies = value is not None and value.dtype == object
        contents = None if value is None else tuple(value.flat) if self.value_varies else value.tobytes()
        self.key: Hashable = element, dims, contents
        """Two facts with one key are alike."""

    @property
    def dtype(self) -> np.dtype[Any]:
        kind: np.dtype[Any] = helper.tensor_dtype_to_np_dtype(self.element)
        return kind

    @property
    def numbers(self) -> list[Number] | None:
        return None if self.value is None else list(self.value.ravel().tolist())

    @cached_property
    def size(self) -> int | None:
        """The most bytes that it can take."""
        return self.size_at(high)

    @cached_property
    def layout(self) -> Hashable:
        """Two tensors with one layout have as many elements in every run, and equally wide ones."""
        return self.size, product(self.shape)

    def size_at(self, bound: Callable[[Number], int]) -> int | None:
        if not self.is_bounded or self.element == TensorProto.STRING:
            return None
        count: Any = prod(map(bound, self.shape) if self.shape_varies else self.shape)
        return round_up(count * _bits_of(self.element), 8) // 8

    def value_at(self, bound: Callable[[Number], int]) -> NDArray[Any] | None:
        return self.with_numbers([*map(bound, self.numbers or ())]).value if self.value_varies else self.value

    def with_shape(self, shape: Sequence[Number | None] | None) -> Fact:
        return Fact(self.element, None if shape is None else tuple(shape))

    def with_numbers(self, numbers: Sequence[Number]) -> Fact:
        kind = object if any(isinstance(number, Span) for number in numbers) else self.dtype
        return Fact(self.element, self.dims, np.array(numbers, kind).reshape([*map(high, self.shape)]))

    def __str__(self) -> str:
        lengths = ("?" if length is None else str(high(length)) for length in self.dims or ())
        shape = "" if self.dims is None else f", {'x'.join(lengths) or 'scalar'}"
        return f"{TensorProto.DataType.Name(self.element)}{shape}"


UNKNOWN = Fact()


def fact_of_type(kind: TypeProto, named: Callable[[str], Number | None]) -> Fact:
    tensor = kind.tensor_type
    if not tensor.HasField("shape"):
        return Fact(tensor.elem_type)
    # Some exporters write -1 for a length that is open.
    lengths = [
        length if (length := dim.dim_value) > 0 or (not length and dim.HasField("dim_value")) else named(dim.dim_param)
        for dim in tensor.shape.dim
    ]
    return Fact(tensor.elem_type, tuple(lengths))


def either_fact(first: Fact, second: Fact) -> Fact:
    """Holds for both. Its rank is open if theirs differ."""
    if first.key == second.key:
        return first
    if first.element != second.element:
        return UNKNOWN
    if not (first.is_bounded and second.is_bounded) or len(first.shape) != len(second.shape):
        return Fact(first.element)
    return first.with_shape([*map(either, first.shape, second.shape)])


@cache
def _bits_of(element: int) -> int:
    packed = re.fullmatch(r"(?:U?INT|FLOAT)([246])(?:E\w+)?", TensorProto.DataType.Name(element))
    return int(packed[1]) if packed else 8 * int(helper.tensor_dtype_to_np_dtype(element).itemsize)
