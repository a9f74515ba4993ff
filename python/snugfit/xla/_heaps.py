"""A heap of XLA as a problem."""

from __future__ import annotations

from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from snugfit._adapter import ModelError, Tensor, blaming_model, problem_of
from snugfit._problem import Alias, Problem
from snugfit._solve import check


@dataclass(frozen=True)
class Heap:
    """The buffers that one trace puts in one allocation. A proto names them by id, and text by instruction."""

    allocation: int
    allocation_size: int
    start: int
    """Where the heap starts in the allocation, which also holds buffers that no trace mentions."""
    problem: Problem
    alignment: int
    xla_offsets: list[int]
    """From `start`."""
    xla_peak: int


class Place(NamedTuple):
    allocation: int
    offset: int
    size: int


def heap_of(members: dict[int, Tensor], ties: dict[int, int], places: dict[int, Place], index: int, size: int) -> Heap:
    start = min(places[buffer].offset for buffer in members)
    offsets = [places[buffer].offset - start for buffer in members]
    # Dumps do not state the alignment, so it is the most that XLA's offsets allow.
    common = gcd(*offsets)
    alignment = common & -common or 1
    problem = problem_of(list(members.values()), alignment)

    position = {buffer: at for at, buffer in enumerate(members)}
    aliases = []
    for buffer in filter(ties.__contains__, members):
        if ties[buffer] not in position:
            raise ModelError(f"buffer {buffer} is tied to buffer {ties[buffer]}, which is not in its heap")
        aliases.append(Alias(position[buffer], position[ties[buffer]]))
    problem.aliases = aliases

    # If XLA's plan breaks the problem, the dump was misread, and any comparison would be false.
    with blaming_model():
        checked = check(problem, offsets)
    if not checked:
        raise ModelError(f"XLA's own offsets in allocation {index} contradict the lifetimes: {checked.fault}")
    if start < 0 or start + checked.peak > size:
        raise ModelError(f"a heap lies outside allocation {index}, which has {size:,} bytes")
    return Heap(index, size, start, problem, alignment, offsets, checked.peak)
