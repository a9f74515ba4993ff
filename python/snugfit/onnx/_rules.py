"""Shapes from lengths that vary, for the operators where the largest input need not give the largest output, or where
it matters which lengths stay equal. Each rule returns None if it cannot tell."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import reduce
from math import prod

from onnx import NodeProto

from snugfit.onnx._facts import UNKNOWN, Fact, Shape
from snugfit.onnx._graphs import attribute_of
from snugfit.onnx._spans import (
    Number,
    Span,
    at_least,
    between,
    divide_up,
    either,
    high,
    low,
    product,
    smallest,
    whole_quotient,
)

Rule = Callable[[NodeProto, Sequence[Fact]], "Shape | None"]

# Of ranks that depend on the data, in all.
MOST_CASES = 64
# As the end of a slice, ONNX Runtime takes these for "as far as it goes", in either direction.
_NO_END = (2**31 - 1, 2**63 - 1)


def operand(inputs: Sequence[Fact], at: int) -> Fact:
    return inputs[at] if at < len(inputs) else UNKNOWN


def _list_of(
    node: NodeProto, inputs: Sequence[Fact], name: str, at: int, default: Sequence[int] | None = None
) -> Shape | None:
    """An input, which was an attribute in the early operator sets."""
    if at < len(node.input) and node.input[at]:
        return inputs[at].numbers
    numbers: Shape | None = attribute_of(node, name, default)
    return numbers


def _exact(numbers: Shape | None) -> list[int] | None:
    return None if numbers is None or any(isinstance(each, Span) for each in numbers) else [*map(high, numbers)]


def _stretched(first: Number, second: Number) -> Number:
    for length, other in ((first, second), (second, first)):
        if other == 1 or (isinstance(length, int) and length != 1):
            return length
    return either(first, second)


def _broadcast(*shapes: Shape) -> Shape:
    axes = itertools.zip_longest(*map(reversed, shapes), fillvalue=1)
    return [reduce(_stretched, lengths) for lengths in axes][::-1]


def _elementwise(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    if attribute_of(node, "broadcast"):  # until operator set 7, the first input alone counted
        return inputs[0].shape
    return _broadcast(*(each.shape for each in inputs))


def _prelu(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """ONNX Runtime stretches the input to the slope too. Early operator sets had a slope for each channel."""
    pairs = zip(inputs[0].shape[::-1], inputs[1].shape[::-1], strict=False)
    clash = any(isinstance(a, int) and isinstance(b, int) and a != b and 1 not in (a, b) for a, b in pairs)
    return inputs[0].shape if clash else _elementwise(node, inputs)


def _einsum(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """Inference takes each letter's length from its first use, which may be a 1 that is stretched."""
    terms, arrow, result = attribute_of(node, "equation").decode().replace(" ", "").replace("...", ".").partition("->")
    lengths: dict[str, Shape] = {}
    for term, fact in zip(terms.split(","), inputs, strict=True):
        rest = fact.shape
        for letter in term:
            count = len(fact.shape) - len(term) + 1 if letter == "." else 1
            lengths[letter], rest = _broadcast(lengths.get(letter, ()), rest[:count]), rest[count:]
    if not arrow:
        result = sorted(letter for letter in lengths if letter == "." or terms.count(letter) == 1)
    return [length for letter in result for length in lengths.get(letter, ())]


def _max_unpool(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    return _list_of(node, inputs, "output_shape", 2)


def _constant_of_shape(_: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    return inputs[0].numbers


def _expand(_: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    return None if (wanted := inputs[1].numbers) is None else _broadcast(inputs[0].shape, wanted)


def _tile(_: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    repeats = inputs[1].numbers
    return None if repeats is None else [length * times for length, times in zip(inputs[0].shape, repeats, strict=True)]


def _concat(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    axes = list(zip(*(each.shape for each in inputs), strict=True))
    shape = [next((each for each in lengths if isinstance(each, int)), max(lengths, key=high)) for lengths in axes]
    axis = attribute_of(node, "axis", 1)
    shape[axis] = sum(axes[axis])
    return shape


def _flatten(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    axis = attribute_of(node, "axis", 1)
    return [product(inputs[0].shape[:axis]), product(inputs[0].shape[axis:])]


def _pad(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    shape = list(inputs[0].shape)
    pads, axes = _list_of(node, inputs, "pads", 1), _exact(_list_of(node, inputs, "axes", 3, range(len(shape))))
    if pads is None or axes is None:
        return None
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        shape[axis] += before + after
    return shape


def _range(_: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    start, limit, delta = (each.numbers for each in inputs)
    if not (start and limit and delta and isinstance(delta[0], int) and delta[0]):
        return None
    return [divide_up((limit[0] - start[0]) * (1 if delta[0] > 0 else -1), abs(delta[0]))]


def _reshape(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    wanted, old = _list_of(node, inputs, "shape", 1), inputs[0].shape
    if wanted is None or any(isinstance(length, Span) and length.low < 0 for length in wanted):
        return None
    shape = list(wanted)
    strays: dict[int, Number] = {}
    if not attribute_of(node, "allowzero"):
        for axis, (length, copied) in enumerate(zip(wanted, old, strict=False)):
            if length == 0:
                shape[axis] = copied
            elif low(length) == 0 and not _vanishes_with(copied, length):
                strays[axis] = either(length, copied)  # in a run where it is 0, it copies the old length

    # In such a run the tensor may be sure to be empty, and then another of its lengths has to be 0.
    is_empty = all(any(_vanishes_with(each, shape[axis]) for each in (*old, product(old))) for axis in strays)
    if is_empty and sum(low(length) <= 0 for length in shape) == 1:
        strays = {}
    result = [strays.get(axis, length) for axis, length in enumerate(shape)]
    if -1 in shape:
        axis, known = shape.index(-1), shape if is_empty else result
        rest = _rest_of(old, known[:axis] + known[axis + 1 :])
        result[axis] = either(rest, 0) if strays else rest
    return result


def _vanishes_with(length: Number, factor: Number) -> bool:
    return length == factor or whole_quotient(length, factor) is not None


def _rest_of(shape: Shape, taken: Shape) -> Number:
    left, divisors = list(shape), []
    for length in taken:
        if length in left and length != 0:
            left.remove(length)
        else:
            divisors.append(length)
    total, divisor = product(left), product(divisors)
    if (whole := whole_quotient(total, divisor)) is not None:
        return whole
    return between(low(total) // max(high(divisor), 1), high(total) // prod(max(low(each), 1) for each in divisors))


def sliced(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    shape = list(inputs[0].shape)
    starts, ends = _list_of(node, inputs, "starts", 1), _list_of(node, inputs, "ends", 2)
    if starts is None or ends is None:
        return None
    axes = _exact(_list_of(node, inputs, "axes", 3, range(len(starts))))
    steps = _exact(_list_of(node, inputs, "steps", 4, [1] * len(starts)))
    if axes is None or steps is None:
        return None
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        length = shape[axis]
        lasts = [length if step > 0 else -1] if end in _NO_END else _positions(end, length)
        counts = [_count(first, last, step, length) for first in _positions(start, length) for last in lasts]
        shape[axis] = reduce(either, counts)
    return shape


def _positions(index: Number, length: Number) -> list[Number]:
    """An index that may be negative or not stands for two places."""
    return [at_least(index, 0)] * (high(index) >= 0) + [length + smallest(index, -1)] * (low(index) < 0)


def _count(first: Number, last: Number, step: int, length: Number) -> Number:
    """Both ends are clamped to the axis."""
    if step > 0:
        distance = smallest(last - first, last, length - first, length)
    else:
        first = at_least(first, 0)
        distance = smallest(first - last, first + 1, length - 1 - last, length)
    return divide_up(at_least(distance, 0), abs(step))


def split(node: NodeProto, inputs: Sequence[Fact]) -> list[Shape] | None:
    shape, axis = inputs[0].shape, attribute_of(node, "axis", 0) % len(inputs[0].shape)
    if (parts := _list_of(node, inputs, "split", 1, ())) is None:
        return None
    if not parts:
        count = len(node.output)
        part = divide_up(shape[axis], count)
        parts = [*[part] * (count - 1), smallest(part, shape[axis] - part * (count - 1))]
    return [[*shape[:axis], part, *shape[axis + 1 :]] for part in parts]


def squeezed(node: NodeProto, inputs: Sequence[Fact]) -> list[Shape] | None:
    """Without axes, every shape that may result. ONNX Runtime takes an empty list for none, unlike inference."""
    axes = _list_of(node, inputs, "axes", 1, ())
    if axes is None or axes:
        return None
    choices = [[[length]] * (length != 1) + [[]] * (low(length) <= 1 <= high(length)) for length in inputs[0].shape]
    shapes: list[Shape] = [
        [*itertools.chain(*kept)] for kept in itertools.islice(itertools.product(*choices), MOST_CASES + 1)
    ]
    return shapes + [inputs[0].shape] * (axes != ())


_ELEMENTWISE = """Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual Max
    Mean Min Mod Mul Or Pow Sub Sum Where Xor"""

# Inference is wrong or silent on these, whether lengths vary or not.
ALWAYS: dict[str, Rule] = {"Einsum": _einsum, "MaxUnpool": _max_unpool, "PRelu": _prelu}

RULES: dict[str, Rule] = {
    **dict.fromkeys(_ELEMENTWISE.split(), _elementwise),
    **ALWAYS,
    "Concat": _concat,
    "ConstantOfShape": _constant_of_shape,
    "Expand": _expand,
    "Flatten": _flatten,
    "Pad": _pad,
    "Range": _range,
    "Reshape": _reshape,
    "Slice": sliced,
    "Tile": _tile,
}


def ceilings(node: NodeProto, inputs: Sequence[Fact]) -> list[Shape]:
    """For an operator whose results depend on the data, the shapes that hold whatever the data is."""
    shape, axis = list(inputs[0].shape), attribute_of(node, "axis")
    if node.op_type == "NonZero":
        return [[len(shape) or between(0, 1), between(0, high(product(shape)))]]
    if node.op_type == "NonMaxSuppression":
        batches, classes, boxes = inputs[1].shape
        kept = smallest(boxes, *operand(inputs, 2).numbers or ())
        return [[between(0, high(batches * classes * at_least(kept, 0))), 3]]
    if axis is None:
        shape, axis = [product(shape)], 0
    length = shape[axis]
    found = shape[axis] = between(0, high(smallest(length, *operand(inputs, 1).shape)))
    return [shape, [found], [length], [found]]


DATA_DEPENDENT = ("Compress", "NonMaxSuppression", "NonZero", "Unique")
