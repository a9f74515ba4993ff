"""Rules that a node can break without inference noticing, so that a runtime computes more than was inferred."""

from __future__ import annotations

from collections.abc import Sequence

from onnx import NodeProto

from snugfit.onnx._facts import Fact, Shape
from snugfit.onnx._graphs import attribute_of, operator_of
from snugfit.onnx._rules import operand
from snugfit.onnx._spans import Number, divide_up, high, low

_WITH_HEADS = 4


def fault_of(node: NodeProto, inputs: Sequence[Fact]) -> str | None:
    name = operator_of(node)
    for each in node.attribute if name else ():
        if each.name in ("allowzero", "noop_with_empty_axes") and attribute_of(node, each.name) not in (0, 1):
            return f"its {each.name} is neither 0 nor 1"
    return _fault_of_attention(node, inputs) if name == "Attention" else None


def can_make(node: NodeProto, source: Fact, result: Fact) -> bool:
    """Whether a shape that was taken on trust could result, for some axes or shape that only the run will tell."""
    name = operator_of(node)
    if name in ("Reshape", "Squeeze", "Unsqueeze"):
        return result.size is None or result.size >= (source.size_at(low) or 0)
    if (
        not name.startswith("Reduce")
        or not (source.is_bounded and result.is_bounded)
        or source.shape_varies
        or result.shape_varies
    ):
        return True
    if len(source.shape) == len(result.shape):
        return all(length in (1, old) for length, old in zip(result.shape, source.shape, strict=True))
    lengths = iter(source.shape)
    return all(length == 1 or length in lengths for length in result.shape)


def _fault_of_attention(node: NodeProto, inputs: Sequence[Fact]) -> str | None:
    """Without a kernel, the runtime expands the operator into others, which broadcast whatever disagrees."""

    def by_heads(fact: Fact, attribute: str) -> Shape:
        if len(fact.shape) == _WITH_HEADS:
            return fact.shape
        (batch, length, width), heads = fact.shape, attribute_of(node, attribute)
        return [batch, heads, length, -1 if isinstance(width, int) and width % heads else divide_up(width, heads)]

    if len({len(each.shape) for each in inputs[:3]}) != 1:
        return "its query, key and value differ in rank"
    batch, heads, length, width = by_heads(inputs[0], "q_num_heads")
    keys, values = (by_heads(each, "kv_num_heads") for each in inputs[1:3])
    mask, past_keys, past_values, counts = (operand(inputs, at) for at in range(3, 7))
    if -1 in (width, keys[3], values[3]) or (
        isinstance(heads, int) and isinstance(keys[1], int) and (not keys[1] or heads % keys[1])
    ):
        return "its operands do not divide into its heads"
    past = past_keys.shape[2] if len(past_keys.shape) == _WITH_HEADS else 0
    wanted = [
        ("key", keys, [batch, keys[1], keys[2], width]),
        ("value", values, [batch, keys[1], keys[2], values[3]]),
        ("past key", past_keys.dims, [batch, keys[1], past, width]),
        ("past value", past_values.dims, [batch, keys[1], past, values[3]]),
        ("nonpad_kv_seqlen", counts.dims, [batch]),
    ]
    for name, shape, right in wanted:
        if shape is not None and not _can_match(shape, right):
            return f"its {name} disagrees with its other operands"
    scores = [batch, heads, length, past + keys[2]]
    if len(mask.shape) > len(scores) or any(
        low(a) > max(high(b), 1) for a, b in zip(mask.shape[::-1], scores[::-1], strict=False)
    ):
        return "its mask is larger than its scores"
    return None


def _can_match(shape: Sequence[Number | None], other: Shape) -> bool:
    return len(shape) == len(other) and all(
        a is None or low(a - b) <= 0 <= high(a - b) for a, b in zip(shape, other, strict=True)
    )
