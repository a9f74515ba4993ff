"""Problems that are tight at many times: the gap above the proved bound, the memory, and the search's parallelism."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product
from pathlib import Path
from typing import Any

from bench.instances import csv_files
from bench.product import Run
from bench.report import count, duration, percent, ratio, row, table
from bench.setting import Setting


@dataclass(frozen=True)
class Choices:
    rows: list[str]
    """Of the targets; all of them if it is empty."""
    tight_paths: list[Path]
    time_limit: str | None
    """In place of each row's own, whose targets then do not apply."""
    solver_flags: list[object]


def cases(setting: Setting, target: dict[str, Any], tight_files: list[Path]) -> Iterator[tuple[str, Path, int]]:
    """The name, the problem and the solver's seed for each run. A generated problem replaces the one before it."""
    file = setting.scratch / "hard.csv"
    if "shares" in target:
        for graph, share in product(setting.files, target["shares"]):
            setting.product.generate(file, "scratchpad", "--from", graph, "--share", share, "--seed", 1)
            yield f"{graph.stem} {share}", file, 0
    elif "shape" in target:
        for buffers, seed in product(target["buffers"], range(target.get("seeds", 1))):
            setting.product.generate(file, target["shape"], "--buffers", buffers, "--seed", seed)
            yield f"{target['shape']} {count(buffers)}, seed {seed}", file, 0
    else:
        for tight, seed in product(tight_files, range(target["seeds"])):
            yield f"{tight.stem}, seed {seed}", tight, seed


def judge(setting: Setting, name: str, target: dict[str, Any], runs: dict[str, Run], *, applies: bool) -> None:
    gaps = [run.gap for run in runs.values()]
    for key, label, measured, show in (
        ("mean_gap", "a mean gap", statistics.mean(gaps), percent),
        ("worst_gap", "a worst gap", max(gaps), percent),
        ("peak_rss_mib", "a peak RSS", max(run.peak_rss_mib for run in runs.values()), "{:,.0f} MiB".format),
    ):
        if key in target:
            text = f"{name}: {label} of at most {show(target[key])}"
            setting.scorecard.judge(text, show(measured), met=measured <= target[key] if applies else None)
    if "proved_share" in target:
        for problem, group in groupby(runs, key=lambda case: case.rpartition(", seed")[0]):
            proved = [runs[case].status == "optimal" for case in group]
            met = statistics.mean(proved) >= target["proved_share"] if applies else None
            text = f"{name}: {problem} proved on {target['proved_share']:.0%} of the seeds"
            setting.scorecard.judge(text, f"{sum(proved)} of {len(proved)}", met=met)


def measure_row(setting: Setting, name: str, choices: Choices) -> None:
    target = setting.targets["rows"][name]
    limit = choices.time_limit or target.get("time_limit")
    flags = ["--stats", *choices.solver_flags, *(["--time-limit", limit] if limit else [])]
    runs: dict[str, Run] = {}
    for case, file, seed in cases(setting, target, csv_files(choices.tight_paths)):
        if not runs:
            columns = ("Buffers", "Status", "Gap", "Time", "Parallelism", "Peak RSS")
            table(f"{name}, at {limit or 'the default limit'}", "Problem", *columns)
        ours = runs[case] = setting.product.solve_once(file, "--seed", seed, *flags)
        costs = (duration(ours.seconds), ratio(ours.parallelism), f"{ours.peak_rss_mib:,.0f} MiB")
        row(case, count(ours.buffers), ours.status, percent(ours.gap), *costs)
    if not runs:
        setting.scorecard.judge(name, "needs --tight", met=None)
        return
    judge(setting, name, target, runs, applies=limit == target.get("time_limit"))

    # A search that ends sooner has no need of more cores.
    seconds, least = setting.targets["parallelism_seconds"], setting.targets["parallelism"]
    if long := [(case, (run.parallelism or 0) >= least) for case, run in runs.items() if run.seconds > 0.9 * seconds]:
        setting.scorecard.judge_files(f"{name}: a parallelism of {least} in a solve of {seconds} s", long)


def run(setting: Setting, choices: Choices) -> None:
    known = setting.targets["rows"]
    if unknown := [name for name in choices.rows if name not in known]:
        raise ValueError(f"no row is named {', '.join(unknown)}; choose from {', '.join(known)}")
    for name in choices.rows or known:
        measure_row(setting, name, choices)
