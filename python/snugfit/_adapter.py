"""What the adapters for other tools share."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from snugfit._core import InvalidProblemError
from snugfit._problem import Options, Problem
from snugfit._solve import solve

if TYPE_CHECKING:
    from snugfit._result import Result


class ModelError(ValueError):
    """The model is malformed, or cannot be planned as it is."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"snugfit.{extra} needs {error.name}: install snugfit with the extra [{extra}]"
        raise ModuleNotFoundError(message, name=error.name) from error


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
        result = solve(problem, **options)
    if result.offsets is None or result.peak is None:
        raise ModelError(f"no plan was found: the verdict is {result.status}")
    return Layout(result.offsets.tolist(), result.peak, result)


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def real_path(path: Path) -> Path:
    """`Path.resolve` raises a RuntimeError on a loop of links."""
    return Path(os.path.realpath(path))


def refuse_to_overwrite(source: Path, target: Path) -> None:
    """Compares the files and not their names, so links are seen through."""
    written = real_path(target)
    if source.is_file() and written.exists() and written.samefile(source):
        raise ValueError(f"writing {target} would overwrite the input: name another file")


def run_command(
    parser: argparse.ArgumentParser, command: Callable[[argparse.Namespace, Options], tuple[str, Mapping[str, object]]]
) -> NoReturn:
    """Adds the common flags, and prints the command's summary or its figures. Any path but `input` is an output."""
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each solve")
    parser.add_argument("--work-limit", type=int, metavar="N", help="for each solve, in about microseconds")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with the offsets")
    arguments = parser.parse_args()
    try:
        for name, value in vars(arguments).items():
            if name != "input" and isinstance(value, Path):
                refuse_to_overwrite(arguments.input, value)
        summary, figures = command(arguments, Options(time_limit=arguments.time_limit, work_limit=arguments.work_limit))
    except (OSError, ValueError, OverflowError) as error:
        parser.exit(2, f"{parser.prog}: {arguments.input}: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)
    print(json.dumps(figures) if arguments.json else summary)
    sys.exit(0)
