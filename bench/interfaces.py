"""Each feature from the command, C++, C and Python, beside OmniMalloc and beside merely reading the problem."""

import json
import os
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import snugfit
from bench.process import measure
from bench.product import VERDICT_EXIT_STATUSES
from bench.report import count, duration, ratio, row, table
from bench.setting import Setting

FEATURES = ("read", "solve", "reorder", "check", "explain", "dump", "batch", "svg", "html", "simulate")
BATCH = 8
# A first plan and a short search. What more search buys is for the other suites.
WORK_LIMIT = 100_000

Timings = dict[str, float]


def from_command(setting: Setting, file: Path, problem: snugfit.Problem, too_small: int) -> Timings:
    """Each is a whole process, so it includes reading."""
    plan, work = setting.scratch / f"plan{file.suffix}", ("--work-limit", WORK_LIMIT)
    commands = {
        "solve": ("solve", file, *work, "--output", plan),
        "check": ("check", file, plan),
        "explain": ("solve", file, *work, "--capacity", too_small),
        "dump": ("convert", file, "--output", setting.scratch / "dump.json"),
        "batch": ("batch", *[file] * BATCH, *work),
        "svg": ("report", file, plan, "--output", setting.scratch / "picture.svg"),
        "html": ("report", file, plan, "--output", os.devnull),
        "simulate": ("simulate", file, *work),
    }
    if problem.operators:
        commands["reorder"] = ("solve", file, *work, "--reorder")
    run = partial(measure, setting.product.binary, accept=VERDICT_EXIT_STATUSES)
    return {name: setting.product.median_seconds(partial(run, *words)) for name, words in commands.items()}


def from_python(setting: Setting, file: Path, result: snugfit.Result, too_small: int) -> Timings:
    problem, offsets = result.problem, result.offsets
    assert problem and offsets is not None
    calls: dict[str, Callable[[], object]] = {
        "read": lambda: snugfit.load(file),
        "solve": lambda: snugfit.solve(problem, work_limit=WORK_LIMIT),
        "check": lambda: snugfit.check(problem, offsets, result.pools, order=result.order),
        "explain": lambda: snugfit.explain(snugfit.solve(problem, capacity=too_small, work_limit=WORK_LIMIT)),
        "dump": lambda: snugfit.dump(setting.scratch / "dump.json", problem),
        "batch": lambda: deque(snugfit.solve_many([problem] * BATCH, work_limit=WORK_LIMIT), maxlen=0),
        "svg": result.svg,
        "html": result.html,
    }
    if problem.operators:
        calls["reorder"] = lambda: snugfit.solve(problem, reorder=True, work_limit=WORK_LIMIT)
    return {name: setting.product.median_seconds(call) for name, call in calls.items()}


def from_compiled(setting: Setting, file: Path, too_small: int) -> dict[str, Timings]:
    program = setting.product.program("snugfit_feature_timer")
    settings = (setting.product.repetitions, WORK_LIMIT, too_small, BATCH)
    timings: dict[str, Timings] = json.loads(measure(program, file, setting.scratch / "dump.json", *settings).printed)
    return timings


def from_peer(setting: Setting, file: Path) -> Timings:
    runs = {"read": "read", "solve": "omni", "check": "check"}
    return {name: run.seconds for name, task in runs.items() if (run := setting.peer.allocate(file, task))}


def run(setting: Setting) -> None:
    most = setting.targets["over_cpp"]
    close: list[tuple[str, bool]] = []
    for file in setting.files:
        problem = snugfit.load(file)
        result = snugfit.solve(problem, work_limit=WORK_LIMIT)
        is_plain = file.suffix == ".csv" and np.ndim(problem.lower) == 1
        too_small = result.load * 9 // 10
        columns = {
            **from_compiled(setting, file, too_small),
            "Python": from_python(setting, file, result, too_small),
            "Command": from_command(setting, file, problem, too_small),
            "OmniMalloc": from_peer(setting, file) if is_plain else {},
        }
        cpp = columns["C++"]
        buffers = count(None if result.offsets is None else len(result.offsets))
        table(f"{file.stem}: {buffers} buffers", "Feature", *columns, "C++ against reading")
        for name in filter(cpp.__contains__, FEATURES):
            against = cpp[name] / cpp["read"]
            row(name, *(duration(timings.get(name)) for timings in columns.values()), ratio(against))
            close += [
                (f"{name} from {source} on {file.stem}", seconds <= most * cpp[name] + setting.targets["call_seconds"])
                for source in ("C", "Python")
                if (seconds := columns[source].get(name))
            ]
    setting.scorecard.judge_files(f"C and Python take at most {most}x C++", close)
