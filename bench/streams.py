"""Lifetimes as vector clocks, beside omni."""

import random
from pathlib import Path
from typing import NamedTuple

from bench.report import ABSENT, count, duration, percent, row, table
from bench.setting import Setting


class Workload(NamedTuple):
    buffers: int
    streams: int
    waits: float
    """The chance that an operator first waits for another stream."""


WORKLOADS = [
    Workload(300, 4, 0.2),
    Workload(3_000, 3, 0.02),
    Workload(3_000, 8, 0.2),
    Workload(20_000, 4, 0.05),
    Workload(100_000, 2, 0.1),
    Workload(20_000, 4, 0.0005),
]


def write_problem(path: Path, workload: Workload) -> None:
    """Each operator makes a buffer, and frees some of those on its stream."""
    chance = random.Random(2)
    clocks = [[0] * workload.streams for _ in range(workload.streams)]
    live: list[list[str]] = [[] for _ in clocks]
    lines = ["id,lower,size,upper"]
    for buffer in range(workload.buffers):
        stream = chance.randrange(workload.streams)
        if chance.random() < workload.waits:
            clocks[stream] = list(map(max, clocks[stream], chance.choice(clocks)))
        size = 512 * chance.randint(1, 8) << chance.randrange(6)
        live[stream].append(f"{buffer},{':'.join(map(str, clocks[stream]))},{size}")
        clocks[stream][stream] += 1
        while len(live[stream]) > chance.randint(0, 16):
            lines.append(
                f"{live[stream].pop(chance.randrange(len(live[stream])))},{':'.join(map(str, clocks[stream]))}"
            )
    lines += [f"{rest},{':'.join(map(str, clock))}" for clock, own in zip(clocks, live, strict=True) for rest in own]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def run(setting: Setting) -> None:
    columns = ("omni's gap", "omni's time", "Our time to its peak", "Our gap", "Our time")
    table("Several streams", "Buffers", "Streams", "Waits", *columns)
    sooner: list[tuple[str, bool | None]] = []
    lower: list[tuple[str, bool | None]] = []
    problem = setting.scratch / "clocks.csv"
    for workload in WORKLOADS:
        write_problem(problem, workload)
        ours = setting.product.solve_once(problem)
        omni = setting.peer.allocate(problem, "omni")
        level = setting.product.solve(problem, "--capacity", omni.peak) if omni else None
        theirs = (percent(omni.peak / ours.lower_bound - 1), duration(omni.seconds)) if omni else (ABSENT, ABSENT)
        figures = (duration(level.seconds if level else None), percent(ours.gap), duration(ours.seconds))
        row(count(workload.buffers), str(workload.streams), str(workload.waits), *theirs, *figures)
        name = f"{workload.buffers} on {workload.streams}"
        sooner.append((name, level.fits(omni.peak) and level.seconds <= omni.seconds if omni and level else None))
        lower.append((name, ours.fits(omni.peak) if omni else None))
    setting.scorecard.judge_files("omni's peak is reached sooner", sooner)
    setting.scorecard.judge_files("The default plan is no higher", lower)
