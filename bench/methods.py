"""What each method and rule of the search is worth: the gap and the work, with each one switched off in turn."""

import itertools
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from bench.instances import Buffer, with_mirror_images, write_buffers
from bench.process import measure
from bench.report import count, percent, row, table
from bench.setting import Setting


@dataclass(frozen=True)
class Choices:
    switches: list[str]
    """All of them if it is empty. One with commas turns off several at once."""
    seeds: int
    mirrored: bool
    above_load: int
    solver_flags: list[object]


def all_switches(setting: Setting) -> list[str]:
    help_text = measure(setting.product.binary, "solve", "--help").printed.decode()
    return re.findall(r"^  (\S+)", help_text.rpartition("for --disable:")[2], re.MULTILINE)


def level_load(random: Random) -> list[Buffer]:
    """A few dozen buffers that leave no slack at any time."""
    steps, height = random.randint(8, 30), random.choice([12, 16, 24, 32])
    buffers: list[Buffer] = []
    for now in range(steps):
        while room := height - sum(buffer.size for buffer in buffers if buffer.upper > now):
            upper = min(steps, now + random.choice([1, 1, 2, 2, 3, 4, 6]))
            buffers.append(Buffer(now, upper, min(room, random.randint(height // 8 + 1, height // 2))))
    return buffers


def above_their_load(setting: Setting) -> Iterator[Path]:
    for seed in itertools.count():
        file = setting.scratch / f"level-{seed}.csv"
        write_buffers(file, level_load(Random(seed)))
        if setting.product.solve_once(file, "--work-limit", 100_000).waste:
            yield file


def switch_off_each(setting: Setting, title: str, files: list[Path], choices: Choices) -> None:
    columns = ("Mean gap", "Worst gap", "Worse", "Better", "Not proved", "Geometric mean work", "Nine in ten", "Most")
    table(f"{title}: {len(files) * choices.seeds} runs per row", "Switched off", *columns)
    reference: list[float] = []
    for switch in [None, *(choices.switches or all_switches(setting))]:
        flags = [*choices.solver_flags, *(["--disable", switch] if switch else [])]
        cases = itertools.product(files, range(choices.seeds))
        runs = [setting.product.solve_once(file, "--seed", seed, *flags) for file, seed in cases]
        gaps = [run.gap for run in runs]
        reference = reference or gaps
        pairs = list(zip(gaps, reference, strict=True))
        work = sorted(max(run.work, 1) for run in runs)
        counts = (
            sum(gap > before for gap, before in pairs),
            sum(gap < before for gap, before in pairs),
            sum(run.status != "optimal" for run in runs),
            round(statistics.geometric_mean(work)),
            work[len(work) * 9 // 10],
            work[-1],
        )
        row(switch or "Nothing", percent(statistics.mean(gaps)), percent(max(gaps)), *map(count, counts))


def run(setting: Setting, choices: Choices) -> None:
    files = setting.files
    if choices.mirrored:
        files = [file for _, file in with_mirror_images(files, setting.scratch)]
    switch_off_each(setting, "The given problems", files, choices)
    if refutations := list(itertools.islice(above_their_load(setting), choices.above_load)):
        switch_off_each(setting, "Optima above the load", refutations, choices)
