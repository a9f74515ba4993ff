"""Problems and options. Buffers, pools and operators go by their positions, and every range is half-open."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Integers: TypeAlias = "Sequence[int] | NDArray[np.integer[Any]]"
Column: TypeAlias = "Sequence[int | None] | NDArray[np.integer[Any]]"
Rows: TypeAlias = "Sequence[Sequence[int]] | NDArray[np.integer[Any]]"
Times: TypeAlias = "Integers | Rows"
Sharing: TypeAlias = "Sequence[Sequence[int | None]] | NDArray[np.integer[Any]]"
Selection: TypeAlias = "Integers | NDArray[np.bool_]"
Term: TypeAlias = Literal["capacity_overflow", "total_peak", "max_peak", "reuse_cost", "spill", "bank_cost"]


class Options(TypedDict, total=False):
    """How to solve. With neither limit, the solver stops on a work limit worth a few seconds."""

    capacity: int | None
    """Limits every pool. The first plan that fits is returned, unless `minimize` is set."""
    minimize: bool
    reorder: bool
    """Choose the order of a graph's operators too."""
    time_limit: float | None
    """In seconds. Only this limit, a cancel or a lack of memory can make two runs differ."""
    work_limit: int | None
    """A unit is roughly a microsecond of one core."""
    threads: int
    """0, the default, means all cores."""
    seed: int
    device: Literal["auto", "cpu", "gpu"]
    disable: Sequence[str]
    """Search rules to turn off, as listed by `snugfit solve --help`."""


class Gap(NamedTuple):
    """From `lower` until `upper`, a buffer holds only its bytes from `low` until `high`: by default, none."""

    buffer: int
    lower: int
    upper: int
    low: int = 0
    high: int = 0


class Alias(NamedTuple):
    """`buffer` lies `displacement` bytes into `base`. Each keeps its own lifetime."""

    buffer: int
    base: int
    displacement: int = 0


class Penalty(NamedTuple):
    """Paid when two buffers that are never live together share a byte."""

    first: int
    second: int
    cost: int = 1


class MayShare(NamedTuple):
    """Though live together, the two may lie at one offset or, given a distance, `buffer` that far or more below."""

    buffer: int
    other: int
    distance: int | None = None


class Operator(NamedTuple):
    """All the buffers that it reads and writes are live while it runs."""

    name: str
    reads: Integers = ()
    writes: Integers = ()
    in_place: Sharing = ()
    """Each is a `MayShare` of a buffer that it writes and one that it reads, if it is that one's last reader."""
    after: Integers = ()
    """Operators that must run before it, though no data says so."""
    stream: int = 0
    """Operators on different streams may run at once."""


@dataclass(slots=True)
class Pool:
    """An address space. It is `base` + offset that is aligned."""

    name: str
    capacity: int | None = None
    base: int = 0
    alignment: int = 1
    reserved: Rows = ()
    banks: tuple[int, int] | None = None
    """A size and a count, which files carry and the solver ignores."""


@dataclass(slots=True, eq=False, repr=False)
class Problem:
    """Buffer i needs `size[i]` bytes from `lower[i]` until `upper[i]`.

    With several streams each time is a vector clock: a row of integers. A graph gives `operators` in place of times.
    """

    lower: Times = ()
    upper: Times = ()
    size: Integers = ()
    names: Sequence[str] | None = None
    alignment: int | Column | None = None
    pin: Column | None = None
    """Offsets that must hold. None or -1 leaves a buffer free."""
    hint: Column | None = None
    """Offsets to start from, such as the last plan's. None or -1 gives a buffer no hint."""
    gaps: Rows = ()
    pools: Sequence[Pool] = ()
    allowed_pools: Rows = ()
    """For each buffer, the pools that it may use, the preferred first."""
    aliases: Rows = ()
    separations: Rows = ()
    """Pairs that never share a byte."""
    exclusions: Rows = ()
    """Pairs that may share bytes, though their lifetimes overlap."""
    exclusive: Selection = ()
    """Buffers that share no byte with others, at any time: their positions, or a mask."""
    penalties: Rows = ()
    objective: Sequence[Term] = ()
    """The terms to minimise, in order."""
    options: Options = field(default_factory=Options)
    """This problem's own. Those given to a call come first."""
    hint_pool: Column | None = None
    """The pools that the hints are for, such as the last plan's. None or -1 means the preferred one."""
    may_share: Sharing = ()
    branches: Sequence[Sequence[Integers]] = ()
    """Each lists the arms of one choice. Only one arm runs, so buffers of different arms may share bytes."""
    spill_cost: Column | None = None
    """What each step down a buffer's allowed pools adds to the spill. None means its size."""
    operators: Sequence[Operator] = ()
    """A buffer lives from its writer, or from the start if it has none, to its last reader."""
    outputs: Selection = ()
    """Buffers of a graph that live to its end."""

    def __repr__(self) -> str:
        return f"<snugfit.Problem of {len(self.size):,} buffers>"


_FIELDS = frozenset(item.name for item in fields(Problem))
_OPTIONS = frozenset(Options.__annotations__)


def problem_of(raw: dict[str, Any], options: Options) -> Problem:
    """From the compiled module's plain rows."""
    kinds = {"gaps": Gap, "pools": Pool, "aliases": Alias, "penalties": Penalty}
    for name, kind in kinds.items():
        raw[name] = [kind(*row) for row in raw[name]]
    return Problem(**raw, options=options)


def require_options(options: Mapping[str, object]) -> None:
    if not _OPTIONS.issuperset(options):
        raise TypeError(f"unexpected keyword {min(options.keys() - _OPTIONS)!r}")


def options_for(problem: Problem, given: Options) -> Options:
    """The problem's own options, under those given. A limit of either kind replaces both."""
    if not problem.options:
        return given
    require_options(problem.options)
    own = problem.options.copy()
    if given.get("time_limit") is not None or given.get("work_limit") is not None:
        own.pop("time_limit", None)
        own.pop("work_limit", None)
    stated: Any = {name: value for name, value in given.items() if value is not None}
    own.update(stated)
    return own


def split_keywords(problem: Problem | None, keywords: Mapping[str, Any]) -> tuple[Problem, Options]:
    """Lays the keywords that are fields of a problem over `problem`, and returns the others as options."""
    changes = {}
    options: Any = {}
    for name, value in keywords.items():
        if name in _FIELDS:
            changes[name] = value
        else:
            options[name] = value
    require_options(options)
    if problem is None:
        if "size" not in changes:
            raise TypeError("expected a snugfit.Problem, or its fields as keywords; 'size' is missing")
        return Problem(**changes), options
    if not isinstance(problem, Problem):
        raise TypeError(
            f"expected a snugfit.Problem, or the keywords lower, upper and size; got {type(problem).__name__}"
        )
    return replace(problem, **changes) if changes else problem, options
