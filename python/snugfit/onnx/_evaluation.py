"""Runs one node on small arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from snugfit.onnx._graphs import attribute_of

_Array = NDArray[Any]


def _cast(node: NodeProto, data: _Array) -> _Array | None:
    """The types after these have their own ways of rounding."""
    element = attribute_of(node, "to")
    return data.astype(helper.tensor_dtype_to_np_dtype(element)) if element in range(TensorProto.COMPLEX64) else None


def _constant_of_shape(node: NodeProto, shape: _Array) -> _Array:
    value = attribute_of(node, "value")
    return np.full(tuple(shape), np.float32(0) if value is None else numpy_helper.to_array(value).reshape(()))


def _slice(_: NodeProto, data: _Array, *bounds: _Array | None) -> _Array | None:
    """Until operator set 10, the bounds were attributes."""
    starts, ends, axes, steps = (None if each is None else each.ravel().tolist() for each in (*bounds, *[None] * 4)[:4])
    if starts is None or ends is None:
        return None
    cuts = [slice(None)] * data.ndim
    for axis, *cut in zip(axes or range(len(starts)), starts, ends, steps or [1] * len(starts), strict=True):
        cuts[axis] = slice(*cut)
    return data[tuple(cuts)]


# What exporters compute shapes with. ONNX's evaluator takes longer to load than most models take to plan, so it gets
# only the others, and the nodes for which these return None.
_IN_NUMPY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"), lambda _, data, *__: data),
    "Add": lambda _, first, second: first + second,
    "Cast": _cast,
    "Concat": lambda node, *parts: np.concatenate(parts, attribute_of(node, "axis", 1)),
    "ConstantOfShape": _constant_of_shape,
    "Equal": lambda _, first, second: first == second,
    "Expand": lambda _, data, shape: data * np.ones(shape, data.dtype),
    "Gather": lambda node, data, indices: np.take(data, indices, attribute_of(node, "axis", 0)),
    "Mul": lambda _, first, second: first * second,
    "Slice": _slice,
    "Sub": lambda _, first, second: first - second,
    "Transpose": lambda node, data: np.transpose(data, attribute_of(node, "perm")),
    "Where": lambda _, condition, first, second: np.where(condition, first, second),
}


def evaluate(node: NodeProto, values: Sequence[NDArray[Any] | None], opsets: Mapping[str, int]) -> NDArray[Any]:
    """The elements of its first result, in any shape."""
    # Until operator set 7, an attribute said how to broadcast.
    quick = None if attribute_of(node, "broadcast") else _IN_NUMPY.get(node.op_type)
    if quick and (result := quick(node, *values)) is not None:
        return np.asarray(result)

    from onnx.reference import ReferenceEvaluator  # noqa: PLC0415

    feeds = {name: value for name, value in zip(node.input, values, strict=True) if name}
    sources, results = ([*map(helper.make_empty_tensor_value_info, names)] for names in (feeds, node.output))
    alone = ReferenceEvaluator(helper.make_graph([node], "fold", sources, results), opsets=dict(opsets))
    return np.asarray(alone.run(None, feeds)[0])
