"""Solving again after 1% of the buffers have changed, with the last plan as hints and without."""

import statistics
from dataclasses import replace

import numpy as np

import snugfit
from bench.report import count, duration, ratio, row, table
from bench.setting import Setting

CHANGES = 3
WORK_LIMIT = 1_000_000
HARD_SECONDS = 0.002


def changed(problem: snugfit.Problem, capacity: int, seed: int) -> snugfit.Problem:
    """Resizes 1% of the buffers by up to a quarter, either way, but never takes the load past the capacity."""
    random = np.random.default_rng(seed)
    lower, upper, size = (np.array(column) for column in (problem.lower, problem.upper, problem.size))
    unit = int(np.gcd.reduce(size))
    for buffer in random.choice(len(size), max(1, round(len(size) / 100)), replace=False):
        times = lower[(lower >= lower[buffer]) & (lower < upper[buffer])]
        room = capacity - max(size[(lower <= time) & (time < upper)].sum() for time in np.unique(times))
        step = unit * int(random.integers(1, size[buffer] // unit // 4 + 2))
        size[buffer] += step if seed % 2 and step <= room else -step
    return replace(problem, size=size)


def run(setting: Setting) -> None:
    table("Warm starts, to fit the last peak", "Problem", "Change", "Cold", "Warm", "Speed-up", "Offsets kept")
    speedups, kept = [], []
    for file in setting.files:
        problem = snugfit.load(file)
        last = snugfit.solve(problem, work_limit=WORK_LIMIT)
        for seed in range(CHANGES):
            again = changed(problem, last.peak or 0, seed)
            cold, warm = (
                snugfit.solve(again, hint=hint, capacity=last.peak, work_limit=WORK_LIMIT)
                for hint in (None, last.offsets)
            )
            share = float(np.mean(warm.offsets == last.offsets))
            times = (duration(each.seconds) + ("" if each.has_plan else f", {each.status}") for each in (cold, warm))
            row(
                file.stem,
                "both ways" if seed % 2 else "smaller",
                *times,
                ratio(cold.seconds / warm.seconds),
                f"{share:.0%}",
            )
            if cold.seconds > HARD_SECONDS and (cold.has_plan or warm.has_plan):
                speedups.append(cold.seconds / warm.seconds)
                kept.append(share)
    least = setting.targets["speedup"]
    scope = f"Warm starts, each of {count(len(kept))} that take over {duration(HARD_SECONDS)} cold"
    fast, steady = sum(speedup >= least for speedup in speedups), sum(share > 1 / 2 for share in kept)
    median = ratio(statistics.median(speedups) if speedups else None)
    setting.scorecard.judge(
        f"{scope}: {least}x sooner", f"{fast}; median {median}", met=fast == len(kept) if kept else None
    )
    setting.scorecard.judge(f"{scope}: most offsets kept", count(steady), met=steady == len(kept) if kept else None)
