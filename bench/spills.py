"""Problems with an SRAM and a DRAM: how far the spill ends above its bound, and how soon."""

import itertools
import json
import random
from pathlib import Path
from typing import NamedTuple

from bench.instances import csv_files, read_buffers
from bench.process import measure
from bench.report import count, duration, percent, row, table
from bench.setting import Setting
from bench.structured import problem_files

ACCESSES = (2, 2, 2, 2, 3, 3, 4, 6)


class Choices(NamedTuple):
    costs: bool
    flags: list[object]


class Outcome(NamedTuple):
    spill: int
    gap: float
    seconds: float


def files_of(paths: list[Path]) -> list[Path]:
    """JSON problems have their own pools. CSV problems are given them."""
    named = [path for path in paths if path.is_dir() or path.suffix == ".json"]
    return problem_files(named) + csv_files(path for path in paths if path.suffix != ".json")


def write_tiered(source: Path, share: float, problem: Path, *, costs: bool) -> None:
    """With an SRAM of this share of the load, which every buffer prefers."""
    buffers = read_buffers(source)
    changes = sorted([(each.lower, each.size) for each in buffers] + [(each.upper, -each.size) for each in buffers])
    load = max(itertools.accumulate(change for _, change in changes))
    listed = [
        {"id": at, "live": [each.lower, each.upper], "size": each.size, "pool": ["sram", "dram"]}
        for at, each in enumerate(buffers)
    ]
    chance = random.Random(1)
    for entry, each in zip(listed, buffers if costs else [], strict=False):
        entry["spill_cost"] = each.size * chance.choice(ACCESSES)
    pools = [{"name": "sram", "capacity": int(load * share)}, {"name": "dram"}]
    problem.write_text(json.dumps({"snugfit": 1, "pools": pools, "buffers": listed}), encoding="utf-8")


def solve(setting: Setting, name: str, problem: Path, flags: list[object]) -> Outcome:
    plan = setting.scratch / "plan.json"
    summary = json.loads(measure(setting.product.binary, "solve", problem, "--json", "--output", plan, *flags).printed)
    measure(setting.product.binary, "check", problem, plan)
    spill, bound = summary["objective"]["spill"], summary["objective_bounds"]["spill"]
    outcome = Outcome(spill, (spill - bound) / max(bound, 1), summary["solve_seconds"])
    row(name, count(summary["buffers"]), count(spill), count(bound), percent(outcome.gap), duration(outcome.seconds))
    return outcome


def run(setting: Setting, choices: Choices) -> None:
    targets = setting.targets
    costs, flags = choices
    table("Spills", "Problem", "Buffers", "Spill", "Bound", "Gap", "Time")
    quick: list[tuple[str, bool]] = []
    near: list[tuple[str, bool]] = []
    for file in (file for file in setting.files if file.suffix == ".json"):
        outcome = solve(setting, file.stem, file, flags)
        if (to_beat := targets["to_beat"].get(file.stem)) is not None:
            setting.scorecard.judge(f"{file.stem} below {to_beat:,}", count(outcome.spill), met=outcome.spill < to_beat)
        else:
            quick.append((file.stem, outcome.gap <= targets["quick_gap"] and outcome.seconds <= targets["seconds"]))
    problem = setting.scratch / "tiered.json"
    for file, share in itertools.product((file for file in setting.files if file.suffix != ".json"), targets["shares"]):
        write_tiered(file, share, problem, costs=costs)
        name = f"{file.stem} at {share:.0%}"
        near.append((name, solve(setting, name, problem, flags).gap <= targets["gap"]))
    setting.scorecard.judge_files(f"Ends within {targets['quick_gap']:.1%} in {duration(targets['seconds'])}", quick)
    setting.scorecard.judge_files(f"Within {targets['gap']:.0%} of the bound", near)
