"""What a solve returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from snugfit import _core
from snugfit._problem import Options, Problem

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class PoolResult(NamedTuple):
    peak: int
    lower_bound: int
    load: int


class Contradiction(NamedTuple):
    """Constraints that no plan can meet, at any capacity."""

    text: str
    buffers: list[int]


class MethodStats(NamedTuple):
    name: str
    work: int
    calls: int
    gains: int
    """The calls that improved a plan or a bound."""


class Stats(NamedTuple):
    """Where the search spent its work. The same at any thread count."""

    parallelism: float
    """All the work over the work on its longest chain: the most that any number of cores could speed it up."""
    methods: list[MethodStats]
    """Their work adds up to the result's."""


@dataclass(slots=True, eq=False, repr=False)
class Result:
    """A verdict and, if it is "optimal" or "feasible", a checked plan. Results are equal if all but their timing is."""

    status: Literal["optimal", "feasible", "infeasible", "unknown", "error"]
    """Optimal and infeasible are proved. Unknown is neither, and `stop` says why. Only batches give an error."""
    offsets: NDArray[np.int64] | None = None
    peak: int | None = None
    lower_bound: int = 0
    """Proved: no plan has a lower peak."""
    load: int = 0
    """The most bytes live at one time."""
    stop: Literal["finished", "work_limit", "time_limit", "cancelled", "exhausted", "out_of_memory"] = "finished"
    """Exhausted means that the search had nothing left to try."""
    pools: NDArray[np.int32] | None = None
    """Each buffer's pool, if the problem has several."""
    objective: dict[str, int] = field(default_factory=dict)
    objective_bounds: dict[str, int] = field(default_factory=dict)
    work: int = 0
    seconds: float = field(default=0, compare=False)
    by_pool: list[PoolResult] = field(default_factory=list)
    contradiction: Contradiction | None = None
    order: NDArray[np.int64] | None = None
    """The positions of a graph's operators, as they must run."""
    given_load: int = 0
    """The load of the listed order, if `reorder` applied to a graph."""
    _stats: tuple[float, Sequence[tuple[str, int, int, int]]] = (1.0, ())
    _problem_digest: int | None = field(default=None, compare=False)
    problem: Problem | None = field(default=None, compare=False)
    """The caller's own object, not a copy. Once that has changed, the result cannot be explained or drawn."""
    options: Options = field(default_factory=Options, compare=False)
    error: Exception | None = field(default=None, compare=False)

    @property
    def has_plan(self) -> bool:
        return self.offsets is not None

    @property
    def stats(self) -> Stats:
        # Made on demand, because a tiny solve takes only microseconds.
        parallelism, methods = self._stats
        return Stats(parallelism, [MethodStats(*method) for method in methods])

    def html(self) -> str:
        """The interactive page of `snugfit report`."""
        return self._draw(as_page=True)

    def svg(self) -> str:
        """A still picture of the plan or, without one, of the load."""
        return self._draw(as_page=False)

    def _draw(self, *, as_page: bool) -> str:
        if self.problem is None or self.error:
            raise ValueError("there is nothing to draw") from self.error
        return _core.draw(self, self.options, as_page)

    def _repr_svg_(self) -> str | None:
        return None if self.error else self.svg()

    def __repr__(self) -> str:
        if self.error:
            return f"Result(status='error', error={self.error!r})"
        figures = f"peak={self.peak}, lower_bound={self.lower_bound}"
        return f"Result(status={self.status!r}, {figures}, offsets={self.offsets!r})"

    def __eq__(self, other: object) -> bool:
        return self._compared() == other._compared() if isinstance(other, Result) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def _compared(self) -> list[object]:
        values = (getattr(self, item.name) for item in fields(self) if item.compare)
        return [value.tobytes() if hasattr(value, "tobytes") else value for value in values]


def result_of(raw: tuple[Any, ...], problem: Problem | None, options: Options) -> Result:
    result = Result(*raw)
    result.by_pool = [PoolResult(*pool) for pool in result.by_pool]
    if result.contradiction:
        result.contradiction = Contradiction(*result.contradiction)
    result.problem = problem
    result.options = options
    return result
