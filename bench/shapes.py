"""Seeded problems of awkward shapes. They are written a row at a time, so that the benchmark itself stays small."""

import csv
import math
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

# Pairwise coprime, so that no two buffers share a grid.
LARGE_PRIMES = (999_983, 1_000_003, 1_000_033, 15_485_863, 32_452_843, 179_424_673, 2_147_483_647)


class Row(NamedTuple):
    lower: int
    upper: int
    size: int
    alignment: int = 1
    offset: int = -1


def any_size(random: Random) -> int:
    return math.ceil(random.lognormvariate(8, 1.5))


def usual(at: int, _: int, random: Random) -> Row:
    """Most die within a few steps, and a few last long."""
    return Row(at, at + math.ceil(random.paretovariate(0.8)), 64 * any_size(random))


def all_live(at: int, buffers: int, random: Random) -> Row:
    return Row(at, buffers + random.randrange(buffers), any_size(random))


def nested(at: int, buffers: int, random: Random) -> Row:
    """A stack that goes deep, with a short-lived buffer at each level."""
    return Row(at, at + 1 if at % 2 else 2 * buffers - at, any_size(random))


def chain(at: int, _: int, random: Random) -> Row:
    return Row(at, at + 2, any_size(random))


def sliding(at: int, buffers: int, random: Random) -> Row:
    """A quarter of the buffers are live at once, and no two moments have the same ones."""
    return Row(at, at + buffers // 4, any_size(random))


def equal_sizes(at: int, buffers: int, random: Random) -> Row:
    return Row(at, at + 1 + random.randrange(buffers // 10), 4096)


def coprime(at: int, _: int, random: Random) -> Row:
    return Row(at, at + random.randint(1, 60), 1000 * any_size(random), random.choice(LARGE_PRIMES))


def pinned(at: int, _: int, random: Random) -> Row:
    """One in ten is pinned, in one of eight lanes that the pinned take in turn."""
    lane = 1 << 15
    offset = -1 if at % 10 else at // 10 % 8 * lane
    return Row(at, at + random.randint(1, 80), min(lane, any_size(random)), offset=offset)


SHAPES: dict[str, Callable[[int, int, Random], Row]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (usual, all_live, nested, chain, sliding, equal_sizes, coprime, pinned)
}


def write_shape(shape: str, buffers: int, folder: Path) -> Path:
    path = folder / f"{shape}-{buffers}.csv"
    random = Random(1)
    columns = {"coprime": 4, "pinned": 5}.get(shape, 3)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(("id", *Row._fields[:columns]))
        rows.writerows((at, *SHAPES[shape](at, buffers, random)[:columns]) for at in range(buffers))
    return path
