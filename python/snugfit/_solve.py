"""Solving and checking one problem."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import get_ident, main_thread
from typing import TYPE_CHECKING

from snugfit import _core
from snugfit._problem import (
    Column,
    Integers,
    Operator,
    Options,
    Pool,
    Problem,
    Rows,
    Selection,
    Sharing,
    Term,
    Times,
    options_for,
    split_keywords,
)
from snugfit._result import Result, result_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Unpack


class Keywords(Options, total=False):
    """The options, and the fields of a problem."""

    lower: Times
    upper: Times
    size: Integers
    names: Sequence[str] | None
    alignment: int | Column | None
    pin: Column | None
    hint: Column | None
    hint_pool: Column | None
    gaps: Rows
    pools: Sequence[Pool]
    allowed_pools: Rows
    aliases: Rows
    separations: Rows
    exclusions: Rows
    exclusive: Selection
    penalties: Rows
    objective: Sequence[Term]
    may_share: Sharing
    branches: Sequence[Sequence[Integers]]
    spill_cost: Column | None
    operators: Sequence[Operator]
    outputs: Selection


def on_main_thread() -> bool:
    """Only there does Python answer Ctrl-C."""
    return get_ident() == main_thread().ident


def solve(
    problem: Problem | None = None,
    *,
    on_progress: Callable[[int, int, float], object] | None = None,
    cancel: _core.Cancel | None = None,
    **keywords: Unpack[Keywords],
) -> Result:
    """Gives every buffer an offset.

    Takes a `Problem`, its fields as keywords, or both, as in `solve(problem, hint=last.offsets)`. The other keywords
    are those of `Options`. `on_progress(peak, lower_bound, seconds)` is called between rounds, from any thread.
    Raises `InvalidProblemError` for a malformed problem; one that has no plan gives the status "infeasible".
    """
    problem, options = split_keywords(problem, keywords)
    options = options_for(problem, options)
    passed = {**options, "on_progress": on_progress} if on_progress else options
    return result_of(_core.solve(problem, passed, cancel or _core.Cancel(), on_main_thread()), problem, options)


@dataclass(frozen=True)
class Check:
    """True if the plan is valid."""

    fault: str | None
    peak: int
    pool_peaks: list[int]
    terms: dict[str, int]

    def __bool__(self) -> bool:
        return self.fault is None


def check(
    problem: Problem,
    offsets: Integers,
    pools: Integers | None = None,
    *,
    capacity: int | None = None,
    order: Integers | None = None,
) -> Check:
    """Checks any plan, with code that the solver does not share.

    With no `pools`, each buffer is in its first. With no `order`, a graph's operators run as they are listed.
    """
    problem, options = split_keywords(problem, {"capacity": capacity})
    return Check(**_core.check(problem, offsets, pools, order, options_for(problem, options)))


def lifetimes(problem: Problem, order: Integers | None = None) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """`lower` and `upper` when a graph's operators run in `order`, or as listed. Time i is the run of the i-th.

    With several streams they are vector clocks, a row for each buffer. A problem that is no graph gives its own.
    """
    return _core.lifetimes(problem, order)
