"""Each problem again, with each kind of constraint, alone and in pairs, added so that a known plan still holds."""

import csv
import itertools
import json
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.constraint_kinds import KINDS, Constrained, Placed
from bench.process import measure
from bench.product import VERDICT_EXIT_STATUSES
from bench.report import count, duration, percent, row, table
from bench.setting import Setting

# Two ways to say one thing. A copy of an arm that overlaps the other's would not keep the witness.
ALIKE = {"branch", "arms"}


@dataclass(frozen=True)
class Choices:
    kinds: list[str]
    """Such as `pins` or `gaps+far`. If empty, all of them."""
    flipped: bool
    """The witness is turned upside down, so that it is unlike any plan that the solver would make."""
    flags: list[object]


def all_kinds() -> list[str]:
    return [*KINDS, *("+".join(pair) for pair in itertools.combinations(KINDS, 2) if set(pair) != ALIKE)]


def write_problem(plan: Path, kinds: str, problem: Path, witness: Path, *, flipped: bool) -> int | None:
    """Returns the witness's spill, if there are pools."""
    with plan.open(newline="", encoding="utf-8") as file:
        placed = [Placed(*(int(line[name]) for name in Placed._fields)) for line in csv.DictReader(file)]
    if flipped:
        peak = max(each.offset + each.size for each in placed)
        placed = [each._replace(offset=peak - each.offset - each.size) for each in placed]
    made = Constrained(placed, seed=1)
    for kind in sorted(kinds.split("+"), key=list(KINDS).index):
        KINDS[kind](made)
    problem.write_text(json.dumps(made.document), encoding="utf-8")
    witness.write_text(json.dumps(made.witness()), encoding="utf-8")
    return made.spill


def run(setting: Setting, choices: Choices) -> None:
    table("Constrained", "File", "Kinds", "Status", "Above the witness", "Time", "MiB", "Plain MiB")
    near: list[tuple[str, bool]] = []
    small: list[tuple[str, bool]] = []
    plan, problem = setting.scratch / "plan.csv", setting.scratch / "problem.json"
    known = setting.scratch / "witness.json"
    targets = setting.targets
    # A command's memory never reads below that of its parent, so another process makes the problems.
    with ProcessPoolExecutor(1) as maker:
        for file in setting.files:
            # The witness comes from another seed than the plan that is held against it.
            plain = setting.product.solve_once(file, "--seed=1", output=plan)
            for kinds in choices.kinds or all_kinds():
                spill = maker.submit(write_problem, plan, kinds, problem, known, flipped=choices.flipped).result()
                measure(setting.product.binary, "check", problem, known)
                flags = ("--json", "--no-explain", "--output", os.devnull, *choices.flags)
                cost = measure(setting.product.binary, "solve", problem, *flags, accept=VERDICT_EXIT_STATUSES)
                summary = json.loads(cost.printed)
                witness, term = (plain.peak, "total_peak") if spill is None else (spill, "spill")
                above = summary["objective"][term] / max(witness or 0, 1) - 1 if summary["objective"] else None
                memory = (count(round(cost.peak_rss_mib)), count(round(plain.peak_rss_mib)))
                row(file.stem, kinds, summary["status"], percent(above), duration(summary["solve_seconds"]), *memory)
                name = f"{file.stem} {kinds}"
                near.append((name, above is not None and above <= targets["above_witness"]))
                allowed = targets["memory_factor"] * plain.peak_rss_mib + targets["memory_mib"]
                small.append((name, cost.peak_rss_mib <= allowed))
    setting.scorecard.judge_files(f"Within {targets['above_witness']:.1%} of the witness", near)
    setting.scorecard.judge_files(
        f"In {targets['memory_factor']}x the plain memory + {targets['memory_mib']} MiB", small
    )
