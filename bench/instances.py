"""Problem files, and variants of them that should be as easy as the originals."""

import csv
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

COLUMNS = ["id", "lower", "upper", "size"]


class Buffer(NamedTuple):
    lower: int
    upper: int
    size: int


def csv_files(paths: Iterable[Path]) -> list[Path]:
    """The given files, and the CSV files directly inside the given folders."""
    return [file for path in paths for file in (sorted(path.glob("*.csv")) if path.is_dir() else [path])]


def read_buffers(path: Path) -> list[Buffer]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        if sorted(rows.fieldnames or []) != sorted(COLUMNS):
            raise ValueError(f"{path}: variants need exactly the columns {','.join(COLUMNS)}")
        return [Buffer(int(row["lower"]), int(row["upper"]), int(row["size"])) for row in rows]


def write_buffers(path: Path, buffers: list[Buffer]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([COLUMNS, *((number, *buffer) for number, buffer in enumerate(buffers))])


def mirror(buffers: list[Buffer]) -> list[Buffer]:
    horizon = max(buffer.upper for buffer in buffers)
    return [Buffer(horizon - upper, horizon - lower, size) for lower, upper, size in buffers]


def with_mirror_images(files: list[Path], folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file and then its mirror image, with their names."""
    for number, file in enumerate(files):
        mirrored = folder / f"mirrored-{number}.csv"
        write_buffers(mirrored, mirror(read_buffers(file)))
        yield file.stem, file
        yield f"{file.stem}, mirrored", mirrored


def shuffle(buffers: list[Buffer]) -> list[Buffer]:
    return random.Random(1).sample(buffers, len(buffers))


def stretch(buffers: list[Buffer]) -> list[Buffer]:
    return [Buffer(7 * lower + 5, 7 * upper + 5, size) for lower, upper, size in buffers]


@dataclass(frozen=True)
class Variant:
    rearrange: Callable[[list[Buffer]], list[Buffer]]
    size_scale: int = 1

    def apply(self, buffers: list[Buffer]) -> list[Buffer]:
        return [buffer._replace(size=buffer.size * self.size_scale) for buffer in self.rearrange(buffers)]


VARIANTS = {
    "original": Variant(list),
    "mirrored": Variant(mirror),
    "shuffled": Variant(shuffle),
    "rescaled": Variant(stretch, size_scale=3),
}
