"""What the adapters for other tools share.

An adapter is a package that has three functions. `snugfit solve`, `snugfit.load` and its own command need no others.

    open_model(path, **keywords) -> Model
    add_arguments(parser)                  its own flags, which are not --reorder, --capacity, --output or --dump
    keywords_of(arguments) -> keywords     `arguments` has those four too

Its `__main__` is one call of `snugfit._adapter_command.run_adapter`.
"""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from snugfit._core import InvalidProblemError, parse_capacity
from snugfit._files import ModelError as ModelError  # noqa: PLC0414 - the adapters take it from here
from snugfit._problem import Options, Problem
from snugfit._solve import solve

if TYPE_CHECKING:
    from snugfit._result import Result

_LONGEST_LFS_POINTER = 1024


@dataclass(frozen=True)
class Outcome:
    """A plan in the model's own terms."""

    headline: str
    """The verdict, for the adapter's own command. `snugfit solve` words that itself."""
    lines: Sequence[tuple[str, str]] = ()
    """What both commands add to it: labels of up to 8 letters, each with its sentence."""
    figures: Mapping[str, object] = field(default_factory=dict)
    """For --json. `snugfit solve` adds those whose keys its own summary lacks."""
    files: Mapping[str, Callable[[Path], bytes]] = field(default_factory=dict)
    """For each of the model's `endings`, the contents of such a file, given where it will be. May raise ModelError."""
    warnings: Sequence[str] = ()
    measured: int | None = None
    """All the memory that the runtime was seen to need. It too must be within the capacity."""


class Model(Protocol):
    """An opened model. A subclass inherits the defaults."""

    problem: Problem
    """A graph if the operators may be reordered, and lifetimes if not. Every buffer has a name of its own."""
    overhead: int = 0
    """What the runtime needs beside the problem's peak. It is taken off a capacity before the problem is solved."""
    endings: Sequence[str] = ()
    """Of the files that --output can write, such as ".tflite". Any other name gets Snugfit's own plan."""
    sources: Sequence[Path] = ()
    """Files that belong to the input, such as external weights. No output may replace them."""
    notes: Sequence[str] = ()
    """What every user of the problem must be told."""

    def outcome(self, result: Result) -> Outcome:
        """Of `result`, which has a plan, use only `status`, `offsets`, `order`, `peak`, `lower_bound` and `load`.

        Its arrays need not be NumPy's: take them with `tolist`.
        """

    def remedies(self) -> Mapping[str, Problem]:
        """For each flag not yet given that may lower the peak, such as "--in-place", the problem that it would give.

        Called only if the model does not fit. --reorder is not listed, since it is tried on every graph.
        """
        return {}

    def least_memory(self) -> int:
        """What the runtime needs whatever the plan, as while it starts. Called only if the model does not fit."""
        return self.overhead


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        package = "protobuf" if (error.name or "").startswith("google") else error.name
        message = f"snugfit.{extra} needs {package}: pip install 'snugfit[{extra}]'"
        # `python -m` imports the adapter before any of its command has run, so nothing there could catch this.
        if sys.orig_argv[-len(sys.argv) - 1 :][:2] == ["-m", f"snugfit.{extra}"]:
            print(message, file=sys.stderr)
            sys.exit(2)
        raise ModuleNotFoundError(message, name=error.name) from error


def alignment_in(text: str) -> int:
    """The type of the flag --alignment."""
    with suppress(ValueError):
        if alignment := parse_capacity(os.fsencode(text)):
            return alignment
    raise argparse.ArgumentTypeError(f"expected a positive number of bytes, such as 64 or 4KiB, not {text!r}")


def refuse_lfs_pointer(path: Path) -> None:
    """It is what a clone holds in place of a model, where Git LFS is not installed."""
    is_short = path.is_file() and path.stat().st_size < _LONGEST_LFS_POINTER
    if is_short and path.read_bytes().startswith(b"version https://git-lfs"):
        raise ModelError("this is only a Git LFS pointer to the model; fetch that with `git lfs pull`")


@contextmanager
def blaming_model(*kinds: type[Exception]) -> Iterator[None]:
    """Other libraries, and the solver, have errors of their own for what is wrong with a model."""
    caught: tuple[type[Exception], ...] = (InvalidProblemError, *kinds)
    try:
        yield
    except ModelError:
        raise
    except caught as error:
        cause = repr(error) if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise ModelError(f"the model is malformed: {cause}") from error


@contextmanager
def uncollected() -> Iterator[None]:
    """While millions of objects are read, the garbage collector would go over them again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def headline_of(result: Result) -> str:
    count = 0 if result.offsets is None else len(result.offsets)
    return f"{result.status}: {count:,} buffers in {result.peak:,} bytes (lower bound {result.lower_bound:,})"


def figures_of(problem: Problem, result: Result) -> dict[str, object]:
    offsets = dict(zip(problem.names or (), [] if result.offsets is None else result.offsets.tolist(), strict=True))
    return {"status": result.status, "peak": result.peak, "lower_bound": result.lower_bound, "offsets": offsets}


@dataclass(slots=True)
class Tensor:
    """Live at step `first`, at step `last`, and between them."""

    name: str
    size: int
    first: int
    last: int


def problem_of(tensors: Sequence[Tensor], alignment: int) -> Problem:
    """The one place where the tools' inclusive lifetimes become half-open."""
    return Problem(
        lower=[tensor.first for tensor in tensors],
        upper=[tensor.last + 1 for tensor in tensors],
        size=[tensor.size for tensor in tensors],
        names=[tensor.name for tensor in tensors],
        alignment=alignment,
    )


@dataclass(frozen=True)
class Layout:
    """A checked plan for one arena."""

    offsets: list[int]
    peak: int
    result: Result


def lay_out(problem: Problem, options: Options) -> Layout:
    with blaming_model():
        return layout_of(solve(problem, **options))


def layout_of(result: Result) -> Layout:
    if result.offsets is None or result.peak is None:
        raise ModelError(f"no plan was found: the verdict is {result.status}")
    return Layout(result.offsets.tolist(), result.peak, result)


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def real_path(path: Path) -> Path:
    """`Path.resolve` raises a RuntimeError on a loop of links."""
    return Path(os.path.realpath(path))
