"""Seeded problems of three kinds."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.instances import Buffer, write_buffers
from snugfit import Problem


def graph(buffers: int, seed: int) -> Problem:
    """One tensor an operation. Most die within a few steps, and one in ten is a skip connection."""
    random = np.random.default_rng([buffers, seed])
    lower = np.arange(buffers)
    length = np.where(
        random.random(buffers) < 1 / 10, random.integers(4, 100, buffers), 1 + random.geometric(0.5, buffers)
    )
    return Problem(lower, lower + length, random.choice([1, 3, 7], buffers) << random.integers(8, 15, buffers))


def scattered(buffers: int, seed: int) -> Problem:
    """Uniform sizes and starts, with about a sixth of the buffers live at once, and at most 100."""
    random = np.random.default_rng([buffers, seed])
    lower = random.integers(0, buffers, buffers)
    length = random.integers(1, min(buffers // 3, 200) + 1, buffers)
    return Problem(lower, lower + length, random.integers(1, 65_536, buffers))


def crowded(buffers: int, seed: int) -> Problem:
    """Both ends of each lifetime are uniform, so half of the buffers are live at once."""
    random = np.random.default_rng([buffers, seed])
    lower, upper = np.sort(random.integers(0, 2 * buffers, (2, buffers)), axis=0)
    return Problem(lower, upper + 1, random.integers(1, 65_536, buffers))


KINDS: dict[str, Callable[[int, int], Problem]] = {"graph": graph, "scattered": scattered, "crowded": crowded}


def rows_of(problem: Problem) -> list[Buffer]:
    return [Buffer(*row) for row in np.column_stack([problem.lower, problem.upper, problem.size]).tolist()]


def saved(problem: Problem, path: Path) -> Path:
    write_buffers(path, rows_of(problem))
    return path
