"""Times one of OmniMalloc's calls alone. Arguments: PROBLEM omni|supermalloc|read|check REPETITIONS."""

import csv
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import omnimalloc
from omnimalloc.allocators.supermalloc import SupermallocAllocator
from omnimalloc.io import load_allocation

from bench.instances import COLUMNS
from bench.process import median_seconds

Time = int | tuple[int, ...]


def read_lifetimes(problem: Path) -> list[tuple[Time, Time, int]]:
    """Times may be vector clocks."""

    def time_of(cell: str) -> Time:
        return tuple(map(int, cell.split(":"))) if ":" in cell else int(cell)

    with problem.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        if sorted(rows.fieldnames or []) != sorted(COLUMNS):
            raise ValueError(f"{problem}: the peer needs exactly the columns {','.join(COLUMNS)}")
        return [(time_of(row["lower"]), time_of(row["upper"]), int(row["size"])) for row in rows]


def pool_of(buffers: Iterable[tuple[Time, Time, int]], offsets: Sequence[int] | None = None) -> omnimalloc.Pool:
    allocations = tuple(
        omnimalloc.Allocation(id=at, size=size, start=lower, end=upper, offset=None if offsets is None else offsets[at])
        for at, (lower, upper, size) in enumerate(buffers)
    )
    return omnimalloc.Pool(id="pool", allocations=allocations)


def peak_of(placed: Iterable[omnimalloc.Allocation]) -> int:
    return max(((each.offset or 0) + each.size for each in placed), default=0)


def call_for(task: str, problem: Path) -> Callable[[], Sequence[omnimalloc.Allocation]]:
    """The call returns the buffers that it has placed."""
    if task == "read":
        return lambda: load_allocation(problem).allocations[:0]
    if task == "check":
        import snugfit  # noqa: PLC0415 (only this task needs the package)

        offsets = snugfit.solve(snugfit.load(problem), work_limit=0).offsets
        placed = pool_of(read_lifetimes(problem), None if offsets is None else offsets.tolist())
        return lambda: omnimalloc.validate_allocation(placed) or ()  # type: ignore[func-returns-value]
    pool = pool_of(read_lifetimes(problem))
    if task == "supermalloc":
        # It needs six threads to cover its orderings, however few the cores.
        exact = SupermallocAllocator(timeout=10, num_threads=6)
        return lambda: exact.allocate(pool.allocations)
    return lambda: omnimalloc.allocate(pool, allocator=task).allocations


def main(problem: str, task: str, repetitions: str) -> None:
    call = call_for(task, Path(problem))
    plans = []
    seconds = median_seconds(lambda: plans.append(call()), int(repetitions))
    print(json.dumps({"peak": min(map(peak_of, plans)), "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
