"""Makes a graph problem of a PyTorch program. Reading a .pt2 file does not need PyTorch.

>>> graph = snugfit.torch.Graph(torch.export.export(model, inputs))
>>> result = snugfit.solve(graph.problem, reorder=True)
>>> graph.reorder(result.order)
"""

from __future__ import annotations

import argparse
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from snugfit._adapter import (
    Model,
    ModelError,
    Outcome,
    alignment_in,
    blaming_model,
    figures_of,
    headline_of,
    uncollected,
)
from snugfit._solve import lifetimes
from snugfit.torch._archive import Archive
from snugfit.torch._graph import DEFAULT_ALIGNMENT, Settings, Translation

if TYPE_CHECKING:
    import torch
    from typing_extensions import Unpack

    from snugfit._problem import Integers, Problem
    from snugfit._result import Result

__all__ = ["Graph", "ModelError", "open_model", "training_step"]

_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


class _Keywords(TypedDict, total=False):
    """Those of `Settings`."""

    dims: Mapping[str, int] | None
    in_place: bool
    inputs: bool
    weights: bool
    alignment: int


class Graph:
    """An `ExportedProgram`, or an FX graph of ATen operators, as a problem. Raises `ModelError`."""

    def __init__(
        self, program: torch.export.ExportedProgram | torch.fx.GraphModule, **keywords: Unpack[_Keywords]
    ) -> None:
        from snugfit.torch._fx import FxProgram  # noqa: PLC0415 - a file needs no PyTorch

        source = FxProgram(program)
        translation = Translation(source.program, Settings(**keywords))
        self._module = source.module
        self._waits = {source.nodes[view]: source.nodes[changer] for view, changer in translation.waits.items()}
        self.problem: Problem = translation.problem
        self.owners: dict[str, str] = translation.owners
        """For each tensor in the arena, the name of the buffer that holds it. Views share their base's."""
        self.nodes: list[torch.fx.Node] = [source.nodes[call] for call in translation.calls]
        """For each operator, the node that it is or lies within."""
        self.notes: list[str] = translation.notes

    def reorder(self, order: Integers | None) -> None:
        """Puts the program's own nodes into a result's order."""
        from snugfit.torch._fx import reorder  # noqa: PLC0415

        if order is not None:
            lifetimes(self.problem, order)  # refuses an order that would change the results
            reorder(self._module, [self.nodes[at] for at in order], self._waits)


def training_step(
    model: torch.nn.Module,
    inputs: Sequence[torch.Tensor],
    loss: Callable[[Any], torch.Tensor],
    update: Callable[[torch.Tensor, torch.Tensor], object] | None = None,
) -> torch.fx.GraphModule:
    """Traces the forward and backward passes, without running them or changing the model.

    The graph takes the parameters, the buffers and the inputs. It returns `loss(model(*inputs))` and the gradients or,
    with `update`, calls `update(parameter, gradient)` for each and returns only the loss.
    """
    from snugfit.torch._fx import trace_training_step  # noqa: PLC0415

    return trace_training_step(model, inputs, loss, update)


class _File(Model):
    endings = (".pt2",)

    def __init__(self, path: Path, program: str | None, settings: Settings) -> None:
        self._archive, self._settings = Archive(path, program), settings
        self._translation = Translation(self._archive.program, settings)
        self.problem, self.notes = self._translation.problem, self._translation.notes

    def outcome(self, result: Result) -> Outcome:
        order = range(len(self.problem.operators)) if result.order is None else result.order.tolist()
        views = {name: owner for name, owner in self._translation.owners.items() if name != owner}
        calls = [self._translation.calls[at] for at in order]
        return Outcome(
            headline_of(result),
            [("tensors", f"{sum(self.problem.size):,} bytes with no reuse")],
            figures_of(self.problem, result)
            | {"views": views, "order": [self.problem.operators[at].name for at in order]},
            {".pt2": lambda _: self._archive.reordered(calls, self._translation.waits)},
        )

    def remedies(self) -> dict[str, Problem]:
        if self._settings.in_place:
            return {}
        return {"--in-place": Translation(self._archive.program, replace(self._settings, in_place=True)).problem}


def open_model(path: str | os.PathLike[str], *, program: str | None = None, **keywords: Unpack[_Keywords]) -> Model:
    """Takes a .pt2 file, and the name of one of its programs if it has several. Raises `ModelError`."""
    settings = Settings(**keywords)
    with blaming_model(*_SIGNS_OF_DAMAGE), uncollected():
        return _File(Path(path), program, settings)


def _dim(text: str) -> tuple[str, int]:
    name, _, length = text.rpartition("=")
    if not name or not length.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"expected a name, '=' and a whole number, not {text!r}")
    return name.strip(), int(length)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dim", type=_dim, action="append", default=[], metavar="INPUT.AXIS=N", help="or SYMBOL=N")
    parser.add_argument("--in-place", action="store_true", help="element-wise operators may write over an operand")
    parser.add_argument("--no-inputs", action="store_true", help="leave the inputs out of the arena")
    parser.add_argument("--weights", action="store_true", help="put parameters, buffers and constants in the arena")
    parser.add_argument("--program", metavar="NAME", help="one of several in the archive")
    parser.add_argument(
        "--alignment", type=alignment_in, default=DEFAULT_ALIGNMENT, metavar="BYTES", help="default: %(default)s"
    )


def keywords_of(arguments: argparse.Namespace) -> dict[str, Any]:
    same = {name: getattr(arguments, name) for name in ("in_place", "weights", "program", "alignment")}
    return same | {"dims": dict(arguments.dim), "inputs": not arguments.no_inputs}
