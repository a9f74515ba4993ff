"""Embeds a memory plan in a TensorFlow Lite model, for TFLite Micro."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snugfit._adapter import ModelError, blaming_model, needs_extra, refuse_lfs_pointer
from snugfit._explanation import explain
from snugfit._remedies import advice, remedies_that_fit
from snugfit._solve import solve

with needs_extra("tflite"):
    from snugfit.tflite._model import MicroModel
    from snugfit.tflite._planned import PlannedModel

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from snugfit._problem import Options
    from snugfit._result import Result

__all__ = ["ModelError", "PlannedModel", "add_arguments", "keywords_of", "open_model", "plan"]


def plan(
    data: bytes, *, overlap: bool = False, keep: Iterable[str | int] = (), **options: Unpack[Options]
) -> PlannedModel:
    """Takes the contents of a `.tflite` file. A `capacity` is the whole arena. Raises `ModelError`.

    `overlap` lets outputs overlap inputs, as far as the reference kernels allow. `keep` has the names or indices of
    tensors to add to the model's outputs. The option `reorder` lets the operators move.
    """
    model = MicroModel(bytes(data), overlap=overlap, keep=keep)
    capacity = options.get("capacity")
    if capacity is not None:
        options["capacity"] = max(capacity - model.overhead, 0)
    with blaming_model():
        result = solve(model.problem, **options)
    if not result.has_plan:
        raise ModelError(_why_no_plan(model, result, capacity))
    planned = model.planned(result)
    if capacity is not None and (planned.least_arena or 0) > capacity:
        raise ModelError(f"with the plan that was found, the runtime needs {planned.least_arena:,} bytes of arena")
    return planned


def _why_no_plan(model: MicroModel, result: Result, capacity: int | None) -> str:
    verdict = f"no plan was found: the verdict is {result.status}"
    if capacity is None:
        return verdict
    lines = [f"{verdict}, and the runtime needs {model.overhead:,} of the {capacity:,} bytes for itself"]
    if fitting := remedies_that_fit(model, capacity, reordered=result.options.get("reorder", False)):
        lines.append(f"The model fits {advice(fitting)}.")
    return "\n".join([*lines, explain(result).text])


def open_model(path: str | os.PathLike[str], *, overlap: bool = False, keep: Iterable[str | int] = ()) -> MicroModel:
    refuse_lfs_pointer(Path(path))
    return MicroModel(Path(path).read_bytes(), overlap=overlap, keep=keep)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overlap",
        action="store_true",
        help="let an operator's output overlap its input; only for the reference kernels",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="TENSOR",
        help="add a tensor, by name or index, to the outputs, so that it can be read after Invoke",
    )


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"overlap": arguments.overlap, "keep": arguments.keep}
