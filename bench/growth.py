"""Every command at one size and at ten times that, on awkward shapes, under caps on time and memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from bench.process import Cost, capped, measure
from bench.report import count, duration, row, table
from bench.setting import Setting
from bench.shapes import write_shape

# A fixed allowance for search, so that what grows is everything else.
WORK = ("--work-limit", 100_000)
GENERATED = ("training", "inference", "planted", "overlapping")
# Below this, the start of the process hides the growth.
LEAST_SECONDS = 0.02


def cost_of(setting: Setting, *words: object, program: str = "snugfit") -> Cost | None:
    """None if it passed a cap, or failed."""
    caps = capped(setting.targets["cap_seconds"], setting.targets["cap_mib"])
    cost = measure(*caps, setting.product.program(program), *words, accept=None)
    return cost if cost.exit_status in ((0, 1, 3) if program == "snugfit" else (0,)) else None


def run_commands(setting: Setting, problem: Path) -> Iterator[tuple[str, Cost | None]]:
    plan, as_json, spare = (setting.scratch / name for name in ("plan.csv", "problem.json", "spare.csv"))
    solved = cost_of(setting, "solve", problem, *WORK, "--json", "--output", plan)
    yield "solve", solved
    if solved is None:
        return
    summary = json.loads(solved.printed)
    commands = {
        "explain": ("solve", problem, *WORK, "--capacity", summary["load"] * 9 // 10),
        "check": ("check", problem, plan),
        "convert to JSON": ("convert", problem, "--output", as_json),
        "convert from JSON": ("convert", as_json, "--output", spare),
        "batch": ("batch", problem, problem, *WORK),
        "report, SVG": ("report", problem, plan, "--output", spare.with_suffix(".svg")),
        "report, HTML": ("report", problem, plan, "--output", spare.with_suffix(".html")),
        "simulate": ("simulate", problem, *WORK),
        "bench": ("bench", problem, *WORK),
    }
    for name, words in commands.items():
        yield name, cost_of(setting, *words)
    flags = (f"--capacity={summary['peak']}", f"--input={problem}", f"--output={spare}")
    yield "minimalloc", cost_of(setting, *flags, program="minimalloc")


class Growth:
    """One command on one shape, at the two sizes."""

    def __init__(self, shape: str, small: Cost | None, large: Cost | None) -> None:
        self.shape, self.large = shape, large
        self.time = self.memory = float("inf")
        if small and large:
            self.time = large.cpu_seconds / max(small.cpu_seconds, LEAST_SECONDS)
            self.memory = large.peak_rss_mib / small.peak_rss_mib

    def cells(self) -> list[str]:
        if self.large is None:
            return ["past a cap"] * 2
        return [
            f"{duration(self.large.cpu_seconds)} ({self.time:.0f}x)",
            f"{self.large.peak_rss_mib:,.0f} MiB ({self.memory:.0f}x)",
        ]


def run(setting: Setting, buffers: int, shapes: list[str]) -> None:
    sizes = (buffers, 10 * buffers)
    by_command: dict[str, list[Growth]] = {}
    for shape in shapes:
        small, large = (dict(run_commands(setting, write_shape(shape, size, setting.scratch))) for size in sizes)
        for name, cost in small.items():
            by_command.setdefault(name, []).append(Growth(shape, cost, large.get(name)))
    for shape in GENERATED:
        flags = ("--constraints", "all", "--output", setting.scratch / "problem.json")
        costs = [cost_of(setting, "generate", shape, "--buffers", size, *flags) for size in sizes]
        by_command.setdefault("generate", []).append(Growth(shape, *costs))

    title = f"CPU time and memory at {count(sizes[1])} buffers, and as multiples of those at {count(buffers)}"
    table(title, "Command", "First shape", "Its memory", "Slowest shape", "Its time", "Largest shape", "Its memory")
    most_time, most_memory = setting.targets["time"], setting.targets["memory"]
    for name, growths in by_command.items():
        slowest = max(growths, key=lambda each: each.large.cpu_seconds if each.large else float("inf"))
        largest = max(growths, key=lambda each: each.large.peak_rss_mib if each.large else 0)
        row(name, *growths[0].cells(), slowest.shape, slowest.cells()[0], largest.shape, largest.cells()[1])
        outcomes = [(each.shape, each.time <= most_time and each.memory <= most_memory) for each in growths]
        setting.scorecard.judge_files(f"{name}: at most {most_time}x the time, {most_memory}x the memory", outcomes)
