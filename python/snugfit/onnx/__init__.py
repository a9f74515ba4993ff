"""Makes a problem of the activations of an ONNX model.

>>> problem = snugfit.onnx.problem("model.onnx", dims={"batch_size": 1, "sequence_length": 128})
>>> offsets = dict(zip(problem.names, snugfit.solve(problem).offsets))
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from snugfit._adapter import ModelError, blaming_model, needs_extra, problem_of

with needs_extra("onnx"):
    import onnx
    from google.protobuf.message import DecodeError

    from snugfit.onnx._lifetimes import tensors_of
    from snugfit.onnx._shapes import copy_of, with_shapes

if TYPE_CHECKING:
    from snugfit._problem import Problem

__all__ = ["DEFAULT_ALIGNMENT", "ModelError", "problem"]

DEFAULT_ALIGNMENT = 64


def problem(
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    dims: Mapping[str, int] | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
    alignment: int = DEFAULT_ALIGNMENT,
) -> Problem:
    """A buffer, under its name, for each tensor that is not a constant. Raises `ModelError`.

    `dims` binds symbolic dimensions. `shapes` fixes tensors whose dimensions have no names or depend on the data.
    """
    if isinstance(model, str | os.PathLike):
        try:
            model = onnx.load(model, format="protobuf", load_external_data=False)
        except DecodeError as error:
            raise ModelError("this is not a whole ONNX model") from error
    else:
        model = copy_of(model)
    if not model.HasField("graph") or not model.opset_import:
        raise ModelError("this is not a whole ONNX model: it has no graph or no operator set")
    # onnx.checker would say more, but refuses models that runtimes accept.
    with blaming_model(LookupError, TypeError, ValueError, RuntimeError, onnx.checker.ValidationError):
        tensors = tensors_of(with_shapes(model, dims or {}, shapes or {}).graph)
    return problem_of(tensors, alignment)
