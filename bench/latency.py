"""The cost of one call, on tiny problems and on a huge one."""

import os
import statistics
from functools import partial
from pathlib import Path

import snugfit
from bench.kinds import KINDS, graph, rows_of, saved
from bench.process import measure, median_seconds
from bench.report import duration, ratio, row, table
from bench.setting import Setting

PROBLEMS = 50
CALLS = 51
WORK_LIMIT = 6_000_000


def seconds_in_cpp(setting: Setting, calls: int, work_limit: int, files: list[Path]) -> list[float]:
    program = setting.product.program("snugfit_call_timer")
    return [float(line) for line in measure(program, calls, work_limit, *files).printed.split()]


def small(setting: Setting) -> None:
    table("20 buffers, solved to a proof, in microseconds", "Kind", "From", "Median problem", "9th decile", "Slowest")
    for kind, make in KINDS.items():
        problems = [make(20, seed) for seed in range(PROBLEMS)]
        files = [saved(problem, setting.scratch / f"{at}.csv") for at, problem in enumerate(problems)]
        lists = [map(list, zip(*rows_of(problem), strict=True)) for problem in problems]
        calls = [partial(snugfit.solve, lower=lower, upper=upper, size=size) for lower, upper, size in lists]
        commands = [[setting.product.binary, "solve", file, "--output", os.devnull] for file in files]
        timings = {
            "cpp": seconds_in_cpp(setting, CALLS, WORK_LIMIT, files),
            "python": [median_seconds(call, CALLS) for call in calls],
            "process": [median_seconds(partial(measure, *command), 3) for command in commands],
        }
        for source, seconds in timings.items():
            figures = [statistics.median(seconds), statistics.quantiles(seconds, n=10)[-1], max(seconds)]
            row(kind, source, *(f"{figure * 1e6:,.1f}" for figure in figures))
            most = setting.targets[f"{source}_microseconds"]
            target = f"20 buffers, {kind}, {source}: under {most:,} microseconds"
            setting.scorecard.judge(target, f"{figures[0] * 1e6:,.1f}", met=figures[0] * 1e6 < most)


def million(setting: Setting) -> None:
    table("A million buffers, to the first plan", "From", "Time", "Against C++")
    problem = graph(1_000_000, 0)
    lower, upper, size = map(list, zip(*rows_of(problem), strict=True))
    [native] = seconds_in_cpp(setting, 5, 0, [saved(problem, setting.scratch / "million.csv")])
    row("C++", duration(native), "")
    most = setting.targets["million_ratio"]
    for source, given in (("arrays", problem), ("lists", snugfit.Problem(lower, upper, size))):
        seconds = median_seconds(partial(snugfit.solve, given, work_limit=0), 5)
        row(f"Python, {source}", duration(seconds), ratio(seconds / native))
        target = f"A million buffers in Python {source}: at most {most}x C++"
        setting.scorecard.judge(target, ratio(seconds / native), met=seconds / native <= most)


def run(setting: Setting) -> None:
    small(setting)
    million(setting)
