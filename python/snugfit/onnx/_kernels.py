"""The shapes that ONNX Runtime's kernels give, for the operators where ONNX's inference can give others.

Each takes inputs of exact shapes that inference has accepted, and returns None if it has nothing to add.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import ceil, floor
from typing import Any

import numpy as np
from onnx import NodeProto

from snugfit.onnx._facts import Fact, Shape
from snugfit.onnx._graphs import attribute_of
from snugfit.onnx._rules import operand, sliced
from snugfit.onnx._spans import high

_SAME = (b"SAME_UPPER", b"SAME_LOWER")


def _lengths(fact: Fact) -> list[int]:
    return [*map(high, fact.shape)]


def _values(fact: Fact) -> list[Any]:
    return fact.numbers or []


def _resize(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """In single precision, where inference uses double."""
    shape = _lengths(inputs[0])
    axes = attribute_of(node, "axes") or range(len(shape))
    scales = attribute_of(node, "scales") or _values(operand(inputs, 2) if inputs[2:] else operand(inputs, 1))
    if scales:
        for axis, scale in zip(axes, scales, strict=True):
            shape[axis] = int(np.float32(scale) * np.float32(shape[axis]))
        return shape
    policy, sizes = attribute_of(node, "keep_aspect_ratio_policy", b"stretch"), _values(operand(inputs, 3))
    if policy == b"stretch" or not sizes:
        return None
    # An axis that is counted from the end keeps its length.
    ratios = {
        axis: np.float32(size) / np.float32(shape[axis]) if shape[axis] else np.float32(1)
        for axis, size in zip(axes, sizes, strict=True)
        if axis >= 0
    }
    scale = (min if policy == b"not_larger" else max)(ratios.values(), default=1)
    for axis in ratios:
        shape[axis] = floor(float(scale * np.float32(shape[axis])) + 0.5)
    return shape


def _range(_: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """In double precision, where inference subtracts in the element's own."""
    if any(each.value is None for each in inputs):
        return None
    (start,), (limit,), (delta,) = map(_values, inputs)
    return [max(ceil((float(limit) - float(start)) / delta), 0)]


def _pool(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """`auto_pad` overrides `pads`, and pads as if nothing were dilated."""
    shape, kernel = _lengths(inputs[0]), attribute_of(node, "kernel_shape")
    mode, rank = attribute_of(node, "auto_pad") or b"NOTSET", len(kernel)
    strides, dilations = (attribute_of(node, name) or [1] * rank for name in ("strides", "dilations"))
    pads = (attribute_of(node, "pads") if mode == b"NOTSET" else None) or [0] * 2 * rank
    for axis, (length, width, stride) in enumerate(zip(shape[2:], kernel, strides, strict=True)):
        before, padding = pads[axis], pads[axis] + pads[rank + axis]
        if mode in _SAME:
            padding = (length - 1) // stride * stride + width - length
            before = int((padding + (mode == b"SAME_LOWER")) / 2)
        steps = (length + padding - dilations[axis] * (width - 1) - 1) / stride
        windows = int(steps) + 1
        if attribute_of(node, "ceil_mode") == 1:
            windows = ceil(steps) + 1
            windows -= (windows - 1) * stride >= length + before
        shape[2 + axis] = max(windows, 0)
    return shape


def _conv_transpose(node: NodeProto, inputs: Sequence[Fact]) -> Shape | None:
    """Inference drops the axes on which `output_shape` is below the input, and adds `output_padding` to SAME."""
    (batch, _, *lengths), (_, channels, *kernel) = _lengths(inputs[0]), _lengths(inputs[1])
    shape = [batch, channels * attribute_of(node, "group", 1)]
    if wanted := attribute_of(node, "output_shape"):
        return [*shape, *wanted]
    if attribute_of(node, "auto_pad") not in _SAME:
        return None
    strides, dilations = (attribute_of(node, name) or [1] * len(kernel) for name in ("strides", "dilations"))
    extras = attribute_of(node, "output_padding") or [0] * len(kernel)
    for length, width, stride, dilation, extra in zip(lengths, kernel, strides, dilations, extras, strict=True):
        shape.append(max(min(length * stride, (length - 1) * stride + dilation * (width - 1) + 1 + extra), 0))
    return shape


KERNELS: dict[str, Callable[[NodeProto, Sequence[Fact]], Shape | None]] = {
    "AveragePool": _pool,
    "ConvTranspose": _conv_transpose,
    "LpPool": _pool,
    "MaxPool": _pool,
    "Range": _range,
    "Resize": _resize,
    "Slice": sliced,
    "Upsample": _resize,
}
