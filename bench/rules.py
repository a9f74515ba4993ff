"""What each rule of the search is worth, and how slow the slowest seeds are. It counts work, so it times nothing."""

import statistics
from pathlib import Path

from bench.instances import VARIANTS, read_buffers, write_buffers
from bench.report import count, row, table
from bench.setting import Setting


def with_mirror_images(setting: Setting) -> list[Path]:
    mirrored = [setting.scratch / f"mirrored-{number}.csv" for number in range(len(setting.files))]
    for source, file in zip(setting.files, mirrored, strict=True):
        write_buffers(file, VARIANTS["mirrored"].apply(read_buffers(source)))
    return [*setting.files, *mirrored]


def run(setting: Setting, seeds: int, work_limit: int) -> None:
    files = with_mirror_images(setting)
    title = f"Work over {len(files) * seeds} runs, at a limit of {count(work_limit)}"
    table(title, "Switched off", "Geometric mean", "Nine in ten", "Most", "Not proved")
    for rule in [None, *setting.targets["switches"]]:
        flags = ["--work-limit", work_limit, "--threads", 1, *(["--disable", rule] if rule else [])]
        runs = [setting.product.solve_once(file, "--seed", seed, *flags) for file in files for seed in range(seeds)]
        work = sorted(max(run.work, 1) for run in runs)
        figures = (round(statistics.geometric_mean(work)), work[len(work) * 9 // 10], work[-1])
        row(rule or "Nothing", *map(count, figures), count(sum(run.status != "optimal" for run in runs)))
