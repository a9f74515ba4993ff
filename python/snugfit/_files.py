"""Problems in files."""

from __future__ import annotations

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from snugfit import _core
from snugfit._problem import Problem, options_for, problem_of, split_keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from snugfit._solve import Keywords


class ModelError(ValueError):
    """The model is malformed, or cannot be planned as it is."""


def load(
    path: str | os.PathLike[str],
    *,
    upper: Literal["inclusive", "exclusive"] | None = None,
    free_pins: bool = False,
    reorder: bool | None = None,
    **keywords: Any,  # noqa: ANN401 - each adapter has its own
) -> Problem:
    """Reads any format that the command does, with the options that the file carries. Raises `FileError`.

    `upper` says whether a buffer is still live at the time in a CSV column of that title. `free_pins` drops the pins,
    such as an earlier plan's offsets. `reorder` becomes one of the problem's own options. A model takes its adapter's
    `keywords`, such as `dims`, and raises `ModelError`.
    """
    if adapter := _core.model_adapter(os.fsencode(path)):
        if upper is not None:
            raise TypeError(f"unexpected keyword 'upper': {path} is a model, not a CSV file")
        model = import_module(f"snugfit.{adapter}").open_model(path, **keywords)
        problem: Problem = model.problem
        notes = model.notes
    elif keywords:
        raise TypeError(f"unexpected keyword {min(keywords)!r}: {path} is not a model")
    else:
        fields, options, notes = _core.load(os.fsencode(path), upper, free_pins)
        problem = problem_of(fields, options)
    if reorder is not None:
        problem.options["reorder"] = reorder
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return problem


def dump(path: str | os.PathLike[str], problem: Problem | None = None, **keywords: Unpack[Keywords]) -> None:
    """Takes what `solve` takes, and writes a file on which `snugfit solve` gives the same plan.

    Raises `FileError` rather than replace anything but a problem in Snugfit's JSON.
    """
    problem, options = split_keywords(problem, keywords)
    _core.dump(os.fsencode(path), problem, options_for(problem, options))
