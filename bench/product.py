"""Runs the snugfit command and takes the median of its timings."""

import json
import math
import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bench.process import REPEAT_BELOW_SECONDS, measure, median_seconds

VERDICT_EXIT_STATUSES = (0, 1, 3)


@dataclass(frozen=True)
class Run:
    status: str
    peak: int | None
    lower_bound: int
    waste: float | None
    buffers: int
    work: int
    seconds: float
    wall_seconds: float
    peak_rss_mib: float
    parallelism: float | None
    """Only with --stats."""

    @property
    def gap(self) -> float:
        """How far the peak is above the proved bound; infinite with no plan."""
        if self.peak is None:
            return math.inf
        return self.peak / self.lower_bound - 1 if self.lower_bound else 0

    def fits(self, capacity: int) -> bool:
        return self.peak is not None and self.peak <= capacity


@dataclass(frozen=True)
class Product:
    binary: Path
    repetitions: int

    def program(self, name: str) -> Path:
        """Another program of the same build."""
        return self.binary.with_name(name)

    def median_seconds(self, call: Callable[[], object]) -> float:
        return median_seconds(call, self.repetitions)

    def generate(self, output: Path, shape: str, *flags: object) -> Path:
        measure(self.binary, "generate", shape, *flags, "--output", output)
        return output

    def solve(self, problem: Path, *flags: object) -> Run:
        runs = [self.solve_once(problem, *flags)]
        while len(runs) < self.repetitions and runs[0].seconds < REPEAT_BELOW_SECONDS:
            runs.append(self.solve_once(problem, *flags))
        return replace(
            runs[0],
            seconds=statistics.median(run.seconds for run in runs),
            wall_seconds=statistics.median(run.wall_seconds for run in runs),
        )

    def solve_once(self, problem: Path, *flags: object, output: Path = Path(os.devnull)) -> Run:
        cost = measure(
            self.binary, "solve", problem, "--json", "--output", output, *flags, accept=VERDICT_EXIT_STATUSES
        )
        summary = json.loads(cost.printed)
        return Run(
            status=summary["status"],
            peak=summary["peak"],
            lower_bound=summary["lower_bound"],
            waste=summary["waste"],
            buffers=summary["buffers"],
            work=summary["work"],
            seconds=summary["solve_seconds"],
            wall_seconds=cost.wall_seconds,
            peak_rss_mib=cost.peak_rss_mib,
            parallelism=summary.get("stats", {}).get("parallelism"),
        )
