"""Makes a problem of the activations of an ONNX model.

>>> problem = snugfit.onnx.problem("model.onnx", dims={"batch_size": 1, "sequence_length": 128})
>>> offsets = dict(zip(problem.names, snugfit.solve(problem).offsets))
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from snugfit._adapter import ModelError, blaming_model, needs_extra
from snugfit.onnx._arguments import DEFAULT_ALIGNMENT, add_arguments, keywords_of

with needs_extra("onnx"):
    import onnx
    from google.protobuf.message import DecodeError

    from snugfit.onnx._declared import Given
    from snugfit.onnx._index import Index
    from snugfit.onnx._model import OnnxModel
    from snugfit.onnx._sample import Inputs, Sample
    from snugfit.onnx._source import Source

if TYPE_CHECKING:
    from snugfit._adapter import Model
    from snugfit._problem import Problem

__all__ = ["DEFAULT_ALIGNMENT", "ModelError", "add_arguments", "keywords_of", "open_model", "problem"]

# onnx.checker would say more, but refuses models that runtimes accept.
_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    DecodeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    onnx.checker.ValidationError,
)


def open_model(  # noqa: PLR0913 - one for each flag of the command
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    dims: Mapping[str, int] | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
    exact_shapes: Mapping[str, Sequence[int]] | None = None,
    sample: Inputs | bool = True,
    constant_defaults: bool = False,
    in_place: bool = False,
    alignment: int = DEFAULT_ALIGNMENT,
) -> Model:
    """Its problem has a buffer, under its name, for each tensor that is not a constant. Raises `ModelError`.

    `dims` binds symbolic dimensions. For tensors whose dimensions have no names or depend on the data, `shapes` gives
    the largest shape and `exact_shapes` the only one. Any that are still missing come from a run, and the model's
    `notes` then say so. `sample` gives inputs for that run, as arrays by name or an .npz file, or forbids it if False.
    `constant_defaults` says that no initializer is overridden. With `in_place`, views and element-wise results may
    share the bytes of their operands.
    """
    source, given = Source(model), Given(dims or {}, shapes or {}, exact_shapes or {})
    with blaming_model(*_SIGNS_OF_DAMAGE):
        index = Index(source, constant_defaults=constant_defaults)
        run = None if sample is False else Sample(source, index, {} if sample is True else sample)
        return OnnxModel(source, index, given, run, in_place=in_place, alignment=alignment)


def problem(model: onnx.ModelProto | str | os.PathLike[str], **keywords: Any) -> Problem:  # noqa: ANN401
    """The problem of `open_model(model, **keywords)`, with a warning for each of its notes."""
    opened = open_model(model, **keywords)
    for note in opened.notes:
        warnings.warn(note, stacklevel=2)
    return opened.problem
