"""Works out small tensors, since shapes are computed from them and ONNX's inference does little of that."""

from __future__ import annotations

import itertools
import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto

from snugfit.onnx._evaluation import evaluate
from snugfit.onnx._facts import SMALL, Fact
from snugfit.onnx._graphs import attribute_of, operator_of
from snugfit.onnx._spans import Number, between, high, low, product, whole_quotient


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These only move elements about, from the inputs at these positions.
_MOVES = {
    **dict.fromkeys(
        _names("Expand Flatten Gather GatherElements GatherND Identity Reshape Slice Squeeze Tile Transpose Unsqueeze"),
        slice(1),
    ),
    "Concat": slice(None),
    "ScatterElements": slice(0, 3, 2),
    "ScatterND": slice(0, 3, 2),
    "Where": slice(1, 3),
}
# Each result of these is furthest out when the inputs are at their bounds, given `_is_monotonic`.
_MONOTONIC = _names(
    """Abs Add And Cast Ceil Clip Div Exp Floor Greater GreaterOrEqual Less LessOrEqual Log Max Min Mul Neg Not Or Pow
    Reciprocal ReduceMax ReduceMin ReduceSum Relu Round Sign Sqrt Sub Sum Where Xor"""
)
# Two runtimes may add up the terms of these in different orders.
_SUMS = _names("CumSum MatMul Mean Range ReduceL1 ReduceL2 ReduceMean ReduceProd ReduceSum ReduceSumSquare Sum")
# They may round these differently too.
_ROUNDED = _SUMS | _names("Acos Asin Atan Cos Erf Exp Log Pow Sigmoid Sin Tan Tanh")
_FOLDED = {*_MOVES, *_MONOTONIC, *_ROUNDED} | _names(
    """ArgMax ArgMin BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor CastLike ConstantOfShape Equal EyeLike
    IsInf IsNaN Mod OneHot Pad ReverseSequence Split Trilu"""
)
_ULPS = 4
_MOST_CORNERS = 16


def folded(node: NodeProto, inputs: Sequence[Fact], result: Fact, opsets: Mapping[str, int]) -> Fact:
    """The fact of a node's only result, with its value if that is small and can be known. All operands are bounded."""
    name = operator_of(node)
    if name != "Size" and (name not in _FOLDED or any(fact.value is None and fact.element for fact in inputs)):
        return result
    if result.size is None or result.shape_varies or prod(map(high, result.shape)) > SMALL:
        return result
    if name == "Size":
        return result.with_numbers([product(inputs[0].shape)])
    # On these, ONNX's evaluator and ONNX Runtime disagree.
    if attribute_of(node, "reduction", b"none") != b"none" or (name == "OneHot" and inputs[0].dtype.kind == "f"):
        return result
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            return _Folding(node, inputs, result, opsets).fact()
    except (ArithmeticError, AssertionError, LookupError, RuntimeError, RuntimeWarning, TypeError, ValueError):
        return result  # if a shape depends on this, the user is asked for it


class _Folding:
    def __init__(self, node: NodeProto, inputs: Sequence[Fact], result: Fact, opsets: Mapping[str, int]) -> None:
        self._node, self._name, self._inputs, self._result, self._opsets = node, node.op_type, inputs, result, opsets

    def fact(self) -> Fact:
        varying = [at for at, each in enumerate(self._inputs) if each.value_varies]
        if not varying:
            return self._from_corners()
        moved = range(len(self._inputs))[_MOVES.get(self._name, slice(0))]
        if set(varying) <= set(moved):
            return self._from_moves(moved)
        if (numbers := self._integer_arithmetic()) is not None:
            return self._result.with_numbers(numbers)
        return self._from_corners() if self._is_monotonic() else self._result

    def _run(self, values: Sequence[NDArray[Any] | None]) -> NDArray[Any]:
        return np.reshape(evaluate(self._node, values, self._opsets), [*map(high, self._result.shape)])

    def _from_moves(self, moved: Sequence[int]) -> Fact:
        """Moves positions in a table in place of the elements."""
        table: list[Number] = []
        values = [each.value for each in self._inputs]
        for at in moved:
            numbers = self._inputs[at].numbers or []
            values[at] = np.arange(len(table), len(table) + len(numbers)).reshape([*map(high, self._inputs[at].shape)])
            table += numbers
        return self._result.with_numbers([table[at] for at in self._run(values).flat])

    def _integer_arithmetic(self) -> list[Number] | None:
        """This keeps track of which numbers are equal, as bounds alone do not."""
        if any(each.value is not None and each.dtype.kind != "i" for each in self._inputs):
            return None
        kind, first = self._result.dtype, self._inputs[0].numbers or []
        numbers: list[Any]
        if self._name == "Cast" and kind.kind == "i":
            numbers = first
        elif self._name == "ReduceProd" and self._result.size == kind.itemsize:
            numbers = [product(first)]
        elif self._name in _ARITHMETIC:
            operands = np.broadcast_arrays(*(np.asarray(each.value).astype(object) for each in self._inputs))
            numbers = [*map(_ARITHMETIC[self._name], *(each.flat for each in operands))]
        else:
            return None
        if None in numbers:
            return None
        if not _fit(numbers, kind):
            raise OverflowError
        return numbers

    def _is_monotonic(self) -> bool:
        first, kind = self._inputs[0].numbers or [], self._result.dtype
        if self._name in ("Div", "Reciprocal"):
            return not any(low(number) <= 0 <= high(number) for number in self._inputs[-1].numbers or ())
        if self._name in ("Abs", "Pow") or (self._name == "Cast" and kind.kind == "b"):
            return all(low(number) >= 0 for number in first)
        return _fit(first, kind) if self._name == "Cast" else self._name in _MONOTONIC

    def _from_corners(self) -> Fact:
        ends = [[each.value_at(bound) for bound in (low, high)[: 1 + each.value_varies]] for each in self._inputs]
        if prod(map(len, ends)) > _MOST_CORNERS:
            return self._result
        kind = self._result.dtype
        corners = [self._run(values).astype(kind) for values in itertools.product(*ends)]
        if any(map(self._is_rounded, corners)):
            corners = [(each + sign * self._error_of(each)).astype(kind) for each in corners for sign in (-1, 1)]
        if len(corners) == 1:
            return Fact(self._result.element, self._result.dims, corners[0])
        least, most = (np.ravel(pick(corners, axis=0)).tolist() for pick in (np.min, np.max))
        return self._result.with_numbers([*map(between, least, most)])

    def _error_of(self, value: NDArray[Any]) -> NDArray[Any]:
        """Terms may cancel, so the error of a sum goes by their size and not by its own."""
        size: NDArray[Any] = np.abs(value, dtype=float)
        if self._name in _SUMS:
            terms = [[max(-low(number), high(number)) for number in each.numbers or ()] for each in self._inputs]
            size = (size + prod(1 + sum(each) for each in terms)) * (value.size + sum(map(len, terms)))
        return np.asarray(size * _ULPS * float(np.finfo(value.dtype).eps))

    def _is_rounded(self, value: NDArray[Any]) -> bool:
        """ONNX Runtime also does half-precision arithmetic in single. Small whole numbers come out exact in any."""
        is_half = self._result.element == TensorProto.FLOAT16 and self._name not in _MOVES
        if value.dtype.kind != "f" or not (is_half or self._name in _ROUNDED):
            return False
        operands = [] if self._name == "Pow" else [each.value_at(high) for each in self._inputs]
        sources = [each for each in operands if each is not None]
        limit = 1 / np.finfo(value.dtype).eps
        return not all(np.all((np.round(each) == each) & (np.abs(each) < limit)) for each in (value, *sources))


def _fit(numbers: Sequence[Number], kind: np.dtype[Any]) -> bool:
    """Whether none of them wraps round."""
    return kind.kind not in "iu" or all(np.iinfo(kind).min <= low(n) and high(n) <= np.iinfo(kind).max for n in numbers)


def _equal(first: Number, second: Number) -> Number:
    difference = first - second
    return between(difference == 0, low(difference) <= 0 <= high(difference))


def _remainder(dividend: Number, divisor: Number) -> Number | None:
    """Its sign is the dividend's or the divisor's, as an attribute says."""
    if low(divisor) <= 0:
        return None
    if isinstance(dividend, int) and isinstance(divisor, int) and dividend >= 0:
        return dividend % divisor
    most = high(divisor) - 1
    return between(0, min(high(dividend), most)) if low(dividend) >= 0 else between(-most, most)


_ARITHMETIC: dict[str, Callable[..., Number | None]] = {
    "Add": operator.add,
    "Div": whole_quotient,
    "Equal": _equal,
    "Mod": _remainder,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Sub": operator.sub,
}
