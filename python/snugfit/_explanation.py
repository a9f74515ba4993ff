"""Why a problem does not fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from snugfit import _core
from snugfit._result import Result, result_of
from snugfit._solve import on_main_thread


class Shortfall(NamedTuple):
    """A pool that is too small, and its busiest moment."""

    pool: int | None
    """None if no one pool is to blame."""
    capacity: int
    short_by: int
    needed: int
    """Proved: no plan needs less."""
    enough: int | None
    """The peak of a plan that was found."""
    time: int
    load: int
    reserved: int
    live: list[int]
    running: int | None = None
    """In a graph, the position of the operator that runs at that time."""


@dataclass(frozen=True)
class Explanation:
    text: str
    shortfalls: list[Shortfall]
    conflict: list[int]
    """Buffers that are proved not to fit together."""
    conflict_is_irreducible: bool
    spill: list[int]
    """Without these buffers, the rest was solved."""
    spill_bytes: int
    spill_is_least: bool
    over_capacity: Result | None
    spill_cost: int
    """The same as the bytes, unless the problem gives spill costs. It is this that may be least."""
    fewest: list[int]
    """Another set to spill, if one was found with fewer buffers."""
    fewest_bytes: int
    fewest_cost: int
    fewest_is_least: bool
    """Proved: no set has fewer buffers than that one or, if it is empty, than `spill`."""
    reordered_peak: int | None
    """For a graph: with `reorder`, a plan was found that fits and has this peak."""

    def __str__(self) -> str:
        return self.text


def explain(result: Result, *, over_capacity: bool = False, cancel: _core.Cancel | None = None) -> Explanation:
    """Says why a result has no plan. `over_capacity` also asks for the best plan with the capacities lifted."""
    if result.problem is None or result.error:
        raise ValueError("there is no verdict to explain") from result.error
    found = _core.explain(result, result.options, over_capacity, cancel or _core.Cancel(), on_main_thread())
    found["shortfalls"] = [Shortfall(*pool) for pool in found["shortfalls"]]
    if found["over_capacity"]:
        found["over_capacity"] = result_of(found["over_capacity"], result.problem, result.options)
    return Explanation(**found)
