"""Gives symbolic sizes their values. Expressions are parsed, and never run."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from snugfit._adapter import ModelError
from snugfit.torch._program import Program, Symbolic

_SYMBOL = re.compile(r"Symbol\('(\w+)'[^()]*\)")
_MOST_OPEN_SYMBOLS = 10
_LARGEST_EXPONENT = 64


def _power(base: int, exponent: int) -> Fraction:
    if max(abs(exponent), abs(base) >> 64) > _LARGEST_EXPONENT:
        raise ModelError("a size is too large")
    return Fraction(base) ** exponent


_SPELLINGS: dict[str, Callable[..., Any]] = {
    "Integer TruncToInt": int,
    "Float ToFloat": float,
    "Rational": Fraction,
    "Identity": operator.pos,
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow PowByNatural": _power,
    "Max": max,
    "Min": min,
    "FloorDiv CleanDiv": operator.floordiv,
    "IntTrueDiv FloatTrueDiv": operator.truediv,
    "Mod PythonMod": operator.mod,
    "floor FloorToInt": math.floor,
    "ceiling CeilToInt": math.ceil,
}
_FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}


def _evaluate(node: ast.expr, symbols: Mapping[str, int]) -> Any:  # noqa: ANN401
    match node:
        case ast.Call(func=ast.Name(id="Symbol"), args=[ast.Constant(value=str(name))]):
            return symbols[name]
        case ast.Call(func=ast.Name(id="Float"), args=[ast.Constant(value=str(digits))]):
            return float(digits)
        case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_evaluate(each, symbols) for each in node.args))
        case ast.UnaryOp(op=ast.USub()):
            return -_evaluate(node.operand, symbols)
        case ast.Constant(value=int(number)):
            return number
    raise ModelError(f"a size has a form that is not known here: {ast.unparse(node)[:80]}")


class _Axis(NamedTuple):
    """A dynamic dimension of an input, which an export lets be `step * symbol + start`."""

    symbol: str
    step: int = 1
    start: int = 0

    def length(self, value: int) -> int:
        return self.step * value + self.start


def _axis_of(size: Symbolic) -> _Axis | None:
    symbol, *others = {*_SYMBOL.findall(size.expression)} or [""]
    if others or not symbol:
        return None
    tree = ast.parse(size.expression, mode="eval").body
    start, second, third = (int(_evaluate(tree, {symbol: value})) for value in range(3))
    return _Axis(symbol, second - start, start) if third - second == second - start > 0 else None


class Sizes:
    """A symbol is what `dims` says, else what it was in the example; one that depends on data is at its worst."""

    def __init__(self, program: Program, dims: Mapping[str, int]) -> None:
        self._ranges, self._has_dims = program.ranges, bool(dims)
        self._values: dict[str, int] = {}
        self._known: dict[Symbolic, int] = {}
        self._unbounded: set[str] = set()
        self._axes: dict[str, _Axis] = {}
        for name in program.body.inputs:
            for axis, size in enumerate(program.body.types[name].sizes if name in program.body.types else ()):
                if isinstance(size, Symbolic) and (found := _axis_of(size)):
                    self._axes[f"{name}.{axis}"] = found
                    if size.example is not None:
                        self._values[found.symbol] = (size.example - found.start) // found.step
        self._given: dict[str, int] = {}
        for name, value in dims.items():
            self._bind(name, value)
        self._values |= self._given

    def _bind(self, name: str, length: int) -> None:
        axis = self._axes.get(name, _Axis(name))
        symbol = axis.symbol
        if symbol not in self._ranges and symbol not in self._values:
            known = [*self._axes, *sorted(filter(str.isidentifier, self._ranges.keys() - self._values.keys()))]
            raise ModelError(f"there is no dimension {name}; the program has {', '.join(known) or 'none that varies'}")
        value, remainder = divmod(length - axis.start, axis.step)
        if remainder:
            raise ModelError(f"{name} cannot be {length}: the nearest below that is {axis.length(value)}")
        least, most = self._ranges.get(symbol, (0, None))
        # An export assumes that a dimension is at least 2, though its program takes 1.
        if value < (0 if least in (None, 2) else least or 0) or (most is not None and value > most):
            span = f"{axis.length(least or 0)} to {axis.length(most) if most else 'any size'}"
            raise ModelError(f"{name} cannot be {length}: it was exported as {span}")
        if self._given.setdefault(symbol, value) != value:
            raise ModelError(f"{name} is tied to another dimension, which makes it {axis.length(self._given[symbol])}")

    def __call__(self, size: int | Symbolic) -> int:
        if not isinstance(size, Symbolic):
            return size
        if size not in self._known:
            self._known[size] = self._largest(size)
        return self._known[size]

    def _largest(self, size: Symbolic) -> int:
        free = sorted({*_SYMBOL.findall(size.expression)} - self._values.keys())
        if size.example is not None and not (self._has_dims or free):
            return size.example
        ranges = [self._ranges.get(symbol, (0, None)) for symbol in free]
        # The ends of its symbols' ranges say nothing of a remainder.
        unknown = {
            symbol for symbol, (_, most) in zip(free, ranges, strict=True) if most is None or "Mod(" in size.expression
        }
        if unknown or len(free) > _MOST_OPEN_SYMBOLS:
            self._unbounded.update(unknown or free)
            return 0
        tree = ast.parse(size.expression, mode="eval").body
        corners = product(*((max(least or 0, 0), most or 0) for least, most in ranges))
        return max(int(_evaluate(tree, self._values | dict(zip(free, each, strict=True)))) for each in corners)

    def notes(self) -> list[str]:
        """Raises `ModelError` if any size was not known, naming all the symbols at once."""
        if self._unbounded:
            needed = " ".join(f"--dim {symbol}=N" for symbol in sorted(self._unbounded))
            raise ModelError(f"some sizes have no bound: give {needed}, or bound them with torch._check before export")
        flags: dict[str, str] = {}
        for name, axis in self._axes.items():
            if axis.symbol in self._values and axis.symbol not in self._given:
                flags.setdefault(axis.symbol, f"--dim {name}={axis.length(self._values[axis.symbol])}")
        return [f"the plan holds only for the example's sizes: {' '.join(flags.values())}"] if flags else []
