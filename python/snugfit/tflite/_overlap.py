"""How far an operator's output may overlap its input, in TFLite Micro's reference kernels.

Each kernel here works out one element of its output after another, from the lowest address up, and writes each once,
after the reads for it. So the output may start `distance` bytes below the input if, whenever an element is begun, all
that has been written lies below all that this element reads. The distance is the largest lead of an element's place in
the output over its lowest read in the input. An operator that differs in any way from what was verified gets no entry.
"""

from __future__ import annotations

from math import prod
from struct import unpack_from
from typing import NamedTuple

from snugfit._adapter import round_up
from snugfit._problem import MayShare
from snugfit.tflite._file import ALIGNMENT, ELEMENT_SIZES, File, Operator, Tensor, schema

_ELEMENT_WISE = frozenset(["ADD", "SUB", "MUL", "RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC"])
_CONVERSIONS = frozenset(["QUANTIZE", "DEQUANTIZE"])
_WINDOW_OPTIONS = {
    "CONV_2D": schema.Conv2DOptionsT,
    "DEPTHWISE_CONV_2D": schema.DepthwiseConv2DOptionsT,
    "AVERAGE_POOL_2D": schema.Pool2DOptionsT,
    "MAX_POOL_2D": schema.Pool2DOptionsT,
}
_PADS = frozenset(["PAD", "PADV2"])
OVERLAPPING_KINDS = _ELEMENT_WISE | _CONVERSIONS | _PADS | {*_WINDOW_OPTIONS, "RESHAPE"}

_FILTER_TYPES = {"FLOAT32": ("FLOAT32",), "INT8": ("INT8", "INT4"), "INT16": ("INT8",)}
"""For each type of activation that was verified."""
_CONVERTED_TYPES = frozenset([*_FILTER_TYPES, "UINT8"])
_IMAGE_RANK = 4
_MAX_PARAMETER = 2**15 - 1  # the kernels keep strides, dilations and paddings in 16 bits


def overlaps(file: File, operator: Operator) -> list[MayShare]:
    """Pairs of tensors, with the output first."""
    kind, _, inputs, outputs, _ = operator
    if kind not in OVERLAPPING_KINDS or len(outputs) != 1 or not inputs or min(inputs[0], outputs[0]) < 0:
        return []
    source, result = file.tensors[inputs[0]], file.tensors[outputs[0]]
    if kind in _ELEMENT_WISE:
        return [MayShare(outputs[0], at) for at in _operands_like_result(file, operator)]
    if inputs[0] in inputs[1:] or min(source.shape + result.shape, default=1) < 1:
        return []
    if kind == "RESHAPE":  # it copies nothing onto itself, but any other overlap would be memcpy's
        same = source.type == result.type and prod(source.shape) == prod(result.shape)
        return [MayShare(outputs[0], inputs[0])] if same else []
    if kind in _CONVERSIONS:
        distance = _conversion_distance(source, result)
    elif source.type == result.type and source.type in _FILTER_TYPES:
        lead = (_pad_lead if kind in _PADS else _window_lead)(file, operator)
        distance = None if lead is None else lead * ELEMENT_SIZES[source.type]
    else:
        distance = None
    return [] if distance is None else [MayShare(outputs[0], inputs[0], round_up(distance, ALIGNMENT))]


def _operands_like_result(file: File, operator: Operator) -> list[int]:
    """Each element of these is read once, for the same element of the result. A broadcast one is read again."""
    result = file.tensors[operator.outputs[0]]
    operands = {at: file.tensors[at] for at in operator.inputs if at >= 0}
    alike = all(each.type == result.type and _broadcasts(each.shape, result.shape) for each in operands.values())
    if not alike or result.type not in _FILTER_TYPES:
        return []
    return [at for at, operand in operands.items() if operand.shape == result.shape]


def _broadcasts(shape: tuple[int, ...], onto: tuple[int, ...]) -> bool:
    return len(shape) <= len(onto) and all(own in (1, full) for own, full in zip(shape[::-1], onto[::-1], strict=False))


def _conversion_distance(source: Tensor, result: Tensor) -> int | None:
    if source.shape != result.shape or not _CONVERTED_TYPES.issuperset([source.type, result.type]):
        return None
    read, written = ELEMENT_SIZES[source.type], ELEMENT_SIZES[result.type]
    if source.type != result.type and min(read, written) > 1:  # a compiler may assume that such types never overlap
        return None
    return (prod(source.shape) - 1) * max(written - read, 0)


def _pad_lead(file: File, operator: Operator) -> int | None:
    """All the padding that is written before the input's last element."""
    if len(operator.inputs) == 1 or operator.inputs[1] < 0:
        return None
    source, paddings, result = (file.tensors[at] for at in (*operator.inputs[:2], operator.outputs[0]))
    begin, end = paddings.weights or (0, 0)
    if paddings.type != "INT32" or end - begin != 8 * len(source.shape) or len(source.shape) != len(result.shape):
        return None
    amounts = unpack_from(f"<{2 * len(source.shape)}i", file.data, begin)
    last = 0
    for length, before, after, padded in zip(source.shape, amounts[::2], amounts[1::2], result.shape, strict=True):
        if min(before, after) < 0 or before + length + after != padded:
            return None
        last = last * padded + before + length - 1
    return last - (prod(source.shape) - 1)


class _Axis(NamedTuple):
    """The rows or the columns of an image, and a window's way over them."""

    length: int
    result_length: int
    taps: int
    stride: int
    dilation: int

    def lead(self, padding: int, read_step: int, written_step: int) -> int | None:
        reach = (self.taps - 1) * self.dilation + 1
        if min(self) < 1 or max(self.stride, self.dilation, reach) > _MAX_PARAMETER:
            return None
        starts = {schema.Padding.SAME: self.length, schema.Padding.VALID: self.length - reach + 1}.get(padding, 0)
        if self.result_length != -(-starts // self.stride):
            return None
        last = self.result_length - 1
        margin = max(last * self.stride + reach - self.length, 0) // 2
        # The lead is linear while the window starts in the margin, and again after that.
        bend = margin // self.stride
        corners = (0, min(bend, last), min(bend + 1, last), last)
        return max(at * written_step - max(at * self.stride - margin, 0) * read_step for at in corners)


def _window_lead(file: File, operator: Operator) -> int | None:
    """The loops are over batch, row, column and channel. Each adds its own largest lead."""
    source, result = file.tensors[operator.inputs[0]], file.tensors[operator.outputs[0]]
    options = file.options(operator)
    if not isinstance(options, _WINDOW_OPTIONS[operator.kind]):
        return None
    if not len(source.shape) == len(result.shape) == _IMAGE_RANK or source.shape[0] != result.shape[0]:
        return None
    batches, height, width, depth = source.shape
    _, result_height, result_width, result_depth = result.shape

    # The channels form groups, each of which reads only its own part of a pixel.
    if isinstance(options, schema.Pool2DOptionsT):
        taps, dilations = (options.filterHeight, options.filterWidth), (1, 1)
        groups = depth if depth == result_depth else 0
    elif filters := _filter_shape(file, operator):
        taps, dilations = (filters[1], filters[2]), (options.dilationHFactor, options.dilationWFactor)
        if operator.kind == "CONV_2D":
            groups = depth // filters[3] if filters[0] == result_depth and depth % filters[3] == 0 else 0
        else:
            groups = depth if filters[3] == result_depth == depth * options.depthMultiplier else 0
    else:
        return None
    if not groups or result_depth % groups:
        return None
    read, written = depth // groups, result_depth // groups
    channels = written - 1 + (groups - 1) * max(written - read, 0)

    rows = _Axis(height, result_height, taps[0], options.strideH, dilations[0])
    columns = _Axis(width, result_width, taps[1], options.strideW, dilations[1])
    down = rows.lead(options.padding, width * depth, result_width * result_depth)
    across = columns.lead(options.padding, depth, result_depth)
    if down is None or across is None:
        return None
    return (batches - 1) * max(prod(result.shape[1:]) - prod(source.shape[1:]), 0) + down + across + channels


def _filter_shape(file: File, operator: Operator) -> tuple[int, ...] | None:
    if len(operator.inputs) > 1 and operator.inputs[1] >= 0:
        source, filters = (file.tensors[at] for at in operator.inputs[:2])
        if filters.type in _FILTER_TYPES[source.type] and len(filters.shape) == _IMAGE_RANK and min(filters.shape) > 0:
            return filters.shape
    return None
