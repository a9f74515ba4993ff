"""Numbers that are known only within bounds, such as a length that depends on the data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

# Past this, a polynomial is given up for its bounds.
_MOST_TERMS = 16


@dataclass(frozen=True, eq=False, slots=True)
class _Unknown:
    low: int
    high: int


_Product: TypeAlias = tuple[_Unknown, ...]


@dataclass(frozen=True, slots=True)
class Span:
    """From `low` to `high`. It is also a polynomial in unknowns, so that n + (100 - n) is 100 again."""

    low: int
    high: int
    terms: frozenset[tuple[_Product, int]]

    def __add__(self, other: Number) -> Number:
        terms = Counter(_terms_of(self))
        terms.update(_terms_of(other))
        return _polynomial(terms, self.low + low(other), self.high + high(other))

    def __mul__(self, other: Number) -> Number:
        terms: Counter[_Product] = Counter()
        for unknowns, factor in self.terms:
            for others, other_factor in _terms_of(other).items():
                terms[tuple(sorted(unknowns + others, key=id))] += factor * other_factor
        return _polynomial(terms, *_bounds_of_product((self.low, self.high), (low(other), high(other))))

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


Number: TypeAlias = int | Span


def low(number: Number) -> int:
    return number.low if isinstance(number, Span) else number


def high(number: Number) -> int:
    return number.high if isinstance(number, Span) else number


def between(least: int, most: int) -> Number:
    """A new unknown, which has nothing to do with any other."""
    return most if least >= most else Span(least, most, frozenset({((_Unknown(least, most),), 1)}))


def either(first: Number, second: Number) -> Number:
    return first if first == second else between(min(low(first), low(second)), max(high(first), high(second)))


def smallest(*numbers: Number) -> Number:
    for number in numbers:
        if all(high(number - other) <= 0 for other in numbers):
            return number
    return between(min(map(low, numbers)), min(map(high, numbers)))


def at_least(number: Number, floor: int) -> Number:
    return number if low(number) >= floor else between(floor, max(high(number), floor))


def product(numbers: Sequence[Number]) -> Number:
    total: Number = 1
    for number in numbers:
        total = total * number
    return total


def whole_quotient(dividend: Number, divisor: Number) -> Number | None:
    """None unless the divisor is one term, and divides every term of the dividend."""
    if len(divisors := _terms_of(divisor)) != 1 or divisor == 0:
        return None
    ((shared, common),) = divisors.items()
    terms: Counter[_Product] = Counter()
    for unknowns, factor in _terms_of(dividend).items():
        if factor % common or not Counter(shared) <= Counter(unknowns):
            return None
        terms[tuple((Counter(unknowns) - Counter(shared)).elements())] = factor // common
    if shared:
        most = max(-low(dividend), high(dividend))
        return _polynomial(terms, -most, most)
    return _polynomial(terms, *sorted((low(dividend) // common, high(dividend) // common)))


def divide_up(dividend: Number, divisor: int) -> Number:
    """By a positive divisor."""
    whole = whole_quotient(dividend, divisor)
    return between(-(-low(dividend) // divisor), -(-high(dividend) // divisor)) if whole is None else whole


def _terms_of(number: Number) -> dict[_Product, int]:
    return dict(number.terms) if isinstance(number, Span) else {(): number}


def _bounds_of_product(*factors: tuple[int, int]) -> tuple[int, int]:
    least = most = 1
    for bounds in factors:
        corners = [end * bound for end in (least, most) for bound in bounds]
        least, most = min(corners), max(corners)
    return least, most


def _polynomial(terms: Counter[_Product], least: int, most: int) -> Number:
    kept = frozenset(term for term in terms.items() if term[1])
    bounds = [
        _bounds_of_product((factor, factor), *((each.low, each.high) for each in unknowns)) for unknowns, factor in kept
    ]
    least, most = max(least, sum(each for each, _ in bounds)), min(most, sum(each for _, each in bounds))
    return Span(least, most, kept) if least < most and len(kept) <= _MOST_TERMS else between(least, most)
