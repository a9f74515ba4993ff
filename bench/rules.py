"""What each rule of the search is worth, and how slow the slowest seeds are. It counts work, so it times nothing."""

import itertools
import statistics
from collections.abc import Iterator
from pathlib import Path
from random import Random

from bench.instances import VARIANTS, Buffer, read_buffers, write_buffers
from bench.report import count, row, table
from bench.setting import Setting

REFUTATIONS = 60


def with_mirror_images(setting: Setting) -> list[Path]:
    mirrored = [setting.scratch / f"mirrored-{number}.csv" for number in range(len(setting.files))]
    for source, file in zip(setting.files, mirrored, strict=True):
        write_buffers(file, VARIANTS["mirrored"].apply(read_buffers(source)))
    return [*setting.files, *mirrored]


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


def run(setting: Setting, seeds: int, work_limit: int) -> None:
    switch_off_each(setting, "The given problems", with_mirror_images(setting), seeds, work_limit)
    refutations = list(itertools.islice(above_their_load(setting), REFUTATIONS))
    switch_off_each(setting, "Optima above the load", refutations, seeds, work_limit)


def switch_off_each(setting: Setting, name: str, files: list[Path], seeds: int, work_limit: int) -> None:
    title = f"{name}: work over {len(files) * seeds} runs, at a limit of {count(work_limit)}"
    table(title, "Switched off", "Geometric mean", "Nine in ten", "Most", "Not proved")
    for rule in [None, *setting.targets["switches"]]:
        flags = ["--work-limit", work_limit, "--threads", 1, *(["--disable", rule] if rule else [])]
        runs = [setting.product.solve_once(file, "--seed", seed, *flags) for file in files for seed in range(seeds)]
        work = sorted(max(run.work, 1) for run in runs)
        figures = (round(statistics.geometric_mean(work)), work[len(work) * 9 // 10], work[-1])
        row(rule or "Nothing", *map(count, figures), count(sum(run.status != "optimal" for run in runs)))
