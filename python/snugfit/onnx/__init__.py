"""Makes a problem of the activations of an ONNX model.

>>> problem = snugfit.onnx.problem("model.onnx", dims={"batch_size": 1, "sequence_length": 128})
>>> offsets = dict(zip(problem.names, snugfit.solve(problem).offsets))
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING

from snugfit._adapter import ModelError, blaming_model, needs_extra, problem_of

with needs_extra("onnx"):
    import onnx
    from google.protobuf.message import DecodeError

    from snugfit.onnx._declared import Declared
    from snugfit.onnx._functions import inlined
    from snugfit.onnx._lifetimes import tensors_of
    from snugfit.onnx._shapes import largest_facts
    from snugfit.onnx._weights import drop_weights, require_room_for, take_defaults

if TYPE_CHECKING:
    from snugfit._problem import Problem

__all__ = ["DEFAULT_ALIGNMENT", "ModelError", "problem"]

DEFAULT_ALIGNMENT = 64

_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    onnx.checker.ValidationError,
)


def problem(  # noqa: PLR0913 - one for each flag of the command
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    dims: Mapping[str, int] | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
    exact_shapes: Mapping[str, Sequence[int]] | None = None,
    constant_defaults: bool = False,
    alignment: int = DEFAULT_ALIGNMENT,
) -> Problem:
    """A buffer, under its name, for each tensor that is not a constant. Raises `ModelError`.

    `dims` binds symbolic dimensions. For tensors whose dimensions have no names or depend on the data, `shapes` gives
    the largest shape and `exact_shapes` the only one. `constant_defaults` says that no initializer is overridden.
    """
    if isinstance(model, str | os.PathLike):
        try:
            model = onnx.load(model, format="protobuf", load_external_data=False)
        except DecodeError as error:
            raise ModelError("this is not a whole ONNX model") from error
    else:
        model = deepcopy(model)
    if not model.HasField("graph") or not model.opset_import:
        raise ModelError("this is not a whole ONNX model: it has no graph or no operator set")
    # onnx.checker would say more, but refuses models that runtimes accept.
    with blaming_model(*_SIGNS_OF_DAMAGE):
        drop_weights(model)
        if model.functions:
            model = inlined(model)
        defaults = {} if constant_defaults else take_defaults(model)
        facts = largest_facts(model, Declared(model.graph, dims or {}, shapes or {}, exact_shapes or {}))
        require_room_for(defaults, facts)
        advice = ["use --exact-shape for a given shape that never varies"] if shapes else []
        if defaults:
            advice.append("use --constant-defaults if no caller overrides an initializer")
        tensors = tensors_of(model.graph, facts, advice)
    return problem_of(tensors, alignment)
