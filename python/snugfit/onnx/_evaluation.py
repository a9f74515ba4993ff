"""Runs one node on small arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, helper

from snugfit.onnx._graphs import attribute_of

# What exporters compute shapes with. ONNX's evaluator takes longer to load than most models take to plan.
_IN_NUMPY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"), lambda _, data, *__: data),
    "Add": lambda _, first, second: first + second,
    "Concat": lambda node, *parts: np.concatenate(parts, attribute_of(node, "axis", 1)),
    "Equal": lambda _, first, second: first == second,
    "Gather": lambda node, data, indices: np.take(data, indices, attribute_of(node, "axis", 0)),
    "Mul": lambda _, first, second: first * second,
    "Sub": lambda _, first, second: first - second,
    "Transpose": lambda node, data: np.transpose(data, attribute_of(node, "perm")),
    "Where": lambda _, condition, first, second: np.where(condition, first, second),
}


def evaluate(node: NodeProto, values: Sequence[NDArray[Any] | None], opsets: Mapping[str, int]) -> NDArray[Any]:
    """The elements of its first result, in any shape."""
    # Until operator set 7, an attribute said how to broadcast.
    if node.op_type in _IN_NUMPY and not attribute_of(node, "broadcast"):
        return np.asarray(_IN_NUMPY[node.op_type](node, *values))

    from onnx.reference import ReferenceEvaluator  # noqa: PLC0415

    feeds = {name: value for name, value in zip(node.input, values, strict=True) if name}
    sources, results = ([*map(helper.make_empty_tensor_value_info, names)] for names in (feeds, node.output))
    alone = ReferenceEvaluator(helper.make_graph([node], "fold", sources, results), opsets=dict(opsets))
    return np.asarray(alone.run(None, feeds)[0])
