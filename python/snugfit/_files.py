"""Problems in files."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Literal

from snugfit import _core
from snugfit._problem import Problem, options_for, problem_of, split_keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from snugfit._solve import Keywords


def load(
    path: str | os.PathLike[str], *, upper: Literal["inclusive", "exclusive"] | None = None, free_pins: bool = False
) -> Problem:
    """Reads any format that the command does, with the options that the file carries. Raises `FileError`.

    `upper` says whether a buffer is still live at the time in a CSV column of that title. `free_pins` drops the pins,
    such as an earlier plan's offsets.
    """
    fields, options, notes = _core.load(os.fsencode(path), upper, free_pins)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return problem_of(fields, options)


def dump(path: str | os.PathLike[str], problem: Problem | None = None, **keywords: Unpack[Keywords]) -> None:
    """Takes what `solve` takes, and writes a file on which `snugfit solve` gives the same plan.

    Raises `FileError` rather than replace anything but a problem in Snugfit's JSON.
    """
    problem, options = split_keywords(problem, keywords)
    _core.dump(os.fsencode(path), problem, options_for(problem, options))
