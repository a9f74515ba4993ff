"""Graphs of operators: the peak in the given order, under the list schedules, and with --reorder."""

import csv
import json
from pathlib import Path

from bench.process import measure
from bench.report import count, duration, row, table
from bench.setting import Setting

LIST_SCHEDULES = "least-memory-first,depth-first,breadth-first"
WORK_PER_ORDER = 1_000_000


def read_best_known(path: Path | None) -> dict[str, int]:
    if path is None:
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        return {line["graph"]: int(line["best_known"]) for line in csv.DictReader(file)}


def best_list_schedule(setting: Setting, graph: Path) -> int | None:
    folder = setting.scratch / "list-schedules"
    flags = ("--algorithms", LIST_SCHEDULES, "--work-limit", WORK_PER_ORDER, "--threads", 0, "--output", folder)
    measure(setting.product.binary, "bench", graph, *flags)
    runs = map(json.loads, (folder / "results.jsonl").read_text(encoding="utf-8").splitlines())
    return min((run["peak"] for run in runs if run["peak"] is not None), default=None)


def run(setting: Setting, best_known_file: Path | None) -> None:
    targets, product = setting.targets, setting.product
    best_known = read_best_known(best_known_file)
    columns = ("Operators", "Given order", "Best list schedule", "Best known", "Reordered", "Status", "Time", "MiB")
    table("Graphs of operators", "Graph", *columns)
    in_time: list[tuple[str, bool | None]] = []
    no_higher: list[tuple[str, bool | None]] = []
    at_scale: list[tuple[str, bool | None]] = []
    proved = 0
    for graph in setting.files:
        ours = product.solve(graph, "--reorder")
        given = product.solve_once(graph, "--work-limit", WORK_PER_ORDER)
        listed = best_list_schedule(setting, graph)
        operators = len(json.loads(graph.read_bytes())["operators"])
        known = best_known.get(graph.stem)
        peaks = map(count, (given.peak, listed, known, ours.peak))
        row(graph.stem, count(operators), *peaks, ours.status, duration(ours.seconds), f"{ours.peak_rss_mib:.0f}")
        proved += ours.status == "optimal"
        no_higher.append((graph.stem, None if listed is None else ours.fits(listed)))
        if known is not None:
            limit = f"{operators * targets['seconds_per_operator']:.6f}s"
            in_time.append((graph.stem, product.solve_once(graph, "--reorder", "--time-limit", limit).fits(known)))
        if operators >= targets["large_operators"]:
            is_quick = ours.wall_seconds <= targets["large_seconds"]
            at_scale.append((graph.stem, is_quick and ours.peak_rss_mib <= targets["large_rss_mib"]))

    scorecard, graphs = setting.scorecard, len(setting.files)
    scorecard.judge_files(f"The best known peak in {targets['seconds_per_operator'] * 1e6:g} µs an operator", in_time)
    scorecard.judge_files("No higher than any list schedule", no_higher)
    scorecard.judge_files(f"Large graphs in {targets['large_seconds']} s and {targets['large_rss_mib']} MiB", at_scale)
    share = targets["proved_share"]
    scorecard.judge(f"{share:.0%} proved over all orders", f"{proved} of {graphs}", met=proved >= share * graphs)
