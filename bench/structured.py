"""Problems in dsa-solver's format: the verdicts, the median time, and reuse costs beside the best known."""

import csv
import json
import statistics
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.process import measure
from bench.product import VERDICT_EXIT_STATUSES
from bench.report import count, duration, row, table
from bench.setting import Setting


@dataclass(frozen=True)
class Outcome:
    status: str
    seconds: float
    reuse_cost: int | None
    best_known: int | None


def problem_files(paths: list[Path]) -> list[Path]:
    """The given files, and the JSON problems anywhere under the given folders."""
    files = [file for path in paths for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])]
    return [file for file in files if b'"buffers"' in file.read_bytes()]


def read_best_known(path: Path | None) -> dict[str, int]:
    if path is None:
        return {}
    with path.open(newline="", encoding="utf-8") as file:
        return {entry["file"]: int(entry["reuse_cost"]) for entry in csv.DictReader(file) if entry["reuse_cost"]}


def solve_and_check(binary: Path, problem: Path, flags: list[str], best_known: dict[str, int]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder) / "plan.json"
        command = (binary, "solve", problem, "--json", "--output", plan, *flags)
        solved = measure(*command, accept=VERDICT_EXIT_STATUSES)
        if solved.exit_status == 0:
            measure(binary, "check", problem, plan)
    summary = json.loads(solved.printed)
    known = next((cost for name, cost in best_known.items() if problem.as_posix().endswith(name)), None)
    return Outcome(summary["status"], summary["solve_seconds"], (summary["objective"] or {}).get("reuse_cost"), known)


def total(costs: list[int | None]) -> int:
    return sum(cost or 0 for cost in costs)


def show(name: str, outcomes: list[Outcome]) -> None:
    verdicts = Counter(outcome.status for outcome in outcomes)
    compared = [outcome for outcome in outcomes if outcome.best_known is not None]
    row(
        name,
        count(len(outcomes)),
        *(count(verdicts[status]) for status in ("optimal", "feasible", "infeasible", "unknown")),
        duration(statistics.median(outcome.seconds for outcome in outcomes) if outcomes else None),
        count(total([outcome.reuse_cost for outcome in compared])),
        count(total([outcome.best_known for outcome in compared])),
    )


def run(setting: Setting, best_known_file: Path | None) -> None:
    targets, judge = setting.targets, setting.scorecard.judge
    best_known = read_best_known(best_known_file)
    everything: list[Outcome] = []
    soft: list[Outcome] = []
    dense: list[Outcome] = []
    for file in setting.files:
        is_dense = targets["dense_folder"] in file.parts
        flags = ["--time-limit", f"{targets['dense_seconds']}s"] if is_dense else []
        everything.append(solve_and_check(setting.product.binary, file, flags, best_known))
        if is_dense or targets["soft_mark"] in file.name:
            (dense if is_dense else soft).append(everything[-1])

    columns = ("Problems", "Optimal", "Feasible", "Infeasible", "Unknown", "Median", "Reuse cost", "Best known")
    table("Structured problems", "Set", *columns)
    for name, outcomes in (("all", everything), (targets["soft_mark"], soft), (targets["dense_folder"], dense)):
        show(name, outcomes)

    median = statistics.median(outcome.seconds for outcome in everything)
    most_seconds = targets["median_seconds"]
    judge(f"A median under {duration(most_seconds)}", duration(median), met=median < most_seconds)
    compared = [(o.reuse_cost, o.best_known) for o in soft if o.best_known is not None]
    above = sum(cost is None or cost > known for cost, known in compared)
    judge("Never above the best known reuse cost", f"{above} above", met=above == 0 if compared else None)
    proved, published = sum(outcome.status == "optimal" for outcome in soft), targets["published_proofs"]
    judge(f"More than {published} proved optimal", count(proved), met=proved > published if soft else None)
    cost = total([outcome.reuse_cost for outcome in dense])
    met = cost <= targets["dense_cost"] and all(outcome.reuse_cost is not None for outcome in dense)
    judge(f"A dense reuse cost of at most {count(targets['dense_cost'])}", count(cost), met=met if dense else None)
