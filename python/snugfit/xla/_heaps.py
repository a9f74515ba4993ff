"""Turns the heap simulator's traces into problems."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from math import gcd
from operator import itemgetter
from typing import Any, NamedTuple

from snugfit._adapter import ModelError, Tensor, blaming_model, problem_of
from snugfit._problem import Alias, Problem
from snugfit._solve import check
from snugfit.xla._proto import ALLOC, FREE, SHARE_WITH, buffer_assignment


@dataclass(frozen=True)
class Heap:
    """The buffers that one trace puts in one allocation. They are named by their logical buffer ids."""

    allocation: int
    allocation_size: int
    start: int
    """Where the heap starts in the allocation, which also holds buffers that no trace mentions."""
    problem: Problem
    alignment: int
    xla_offsets: list[int]
    """From `start`."""
    xla_peak: int


class _Place(NamedTuple):
    allocation: int
    offset: int
    size: int


def read_heaps(dump: bytes) -> list[Heap]:
    """Takes the contents of an `.hlo.pb` file. Raises `ModelError`."""
    assignment = buffer_assignment(dump)
    allocations = assignment.buffer_allocations
    sizes = {allocation.index: allocation.size for allocation in allocations}
    places = {
        assigned.logical_buffer_id: _Place(allocation.index, assigned.offset, assigned.size)
        for allocation in allocations
        for assigned in allocation.assigned
    }
    if len(sizes) < len(allocations) or len(places) < sum(len(allocation.assigned) for allocation in allocations):
        raise ModelError("two allocations have one index, or a buffer is assigned twice")
    heaps = []
    traced: set[int] = set()
    for trace in assignment.heap_simulator_traces:
        tensors, ties = _replay(trace.events, places)
        # The trace's own allocation index dates from before XLA merges its temporary allocations.
        by_allocation: dict[int, dict[int, Tensor]] = defaultdict(dict)
        for buffer, tensor in tensors.items():
            by_allocation[places[buffer].allocation][buffer] = tensor
        heaps += [_heap_of(members, ties, places, index, sizes[index]) for index, members in by_allocation.items()]
        traced.update(tensors)
    _require_room(heaps, {buffer: place for buffer, place in places.items() if buffer not in traced})
    return heaps


def _require_room(heaps: list[Heap], untraced: dict[int, _Place]) -> None:
    """Planning a heap again must not disturb anything else."""
    claims = [(_Place(heap.allocation, heap.start, heap.xla_peak), None) for heap in heaps if heap.xla_peak]
    others = [(place, buffer) for buffer, place in untraced.items() if place.size]
    # Where the heaps so far end, and where anything so far does.
    heaps_end = all_end = (-1, 0)
    highest = None
    for (allocation, offset, size), buffer in sorted([*claims, *others], key=itemgetter(0)):
        if (allocation, offset) < (all_end if buffer is None else heaps_end):
            intruder = highest if buffer is None else buffer
            if intruder is None:
                raise ModelError(f"two heaps overlap in allocation {allocation}")
            raise ModelError(f"buffer {intruder} lies in a heap of allocation {allocation}, but has no lifetime there")
        end = (allocation, offset + size)
        if buffer is None:
            heaps_end = end
        if end > all_end:
            all_end, highest = end, buffer


def _replay(events: Any, places: dict[int, _Place]) -> tuple[dict[int, Tensor], dict[int, int]]:  # noqa: ANN401
    """Each buffer's lifetime, and for some the earlier buffer, live or long freed, whose offset they must take."""
    tensors: dict[int, Tensor] = {}
    ties = {}
    live: set[int] = set()
    steps = len(events)
    for step, event in enumerate(events):
        buffer, kind = event.buffer_id, event.kind
        if kind == FREE and buffer in live:
            live.remove(buffer)
            tensors[buffer].last = step
        elif kind in (ALLOC, SHARE_WITH) and buffer not in tensors and buffer in places:
            live.add(buffer)
            tensors[buffer] = Tensor(str(buffer), places[buffer].size, step, steps)
            if kind == SHARE_WITH:
                ties[buffer] = event.share_with_canonical_id
        else:
            raise ModelError(f"event {step} of a heap trace, on buffer {buffer}, does not fit the rest of the dump")
    return tensors, ties


def _heap_of(
    members: dict[int, Tensor], ties: dict[int, int], places: dict[int, _Place], index: int, size: int
) -> Heap:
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

    # If XLA's plan breaks the problem, the trace was misread, and any comparison would be false.
    with blaming_model():
        checked = check(problem, offsets)
    if not checked:
        raise ModelError(f"XLA's own offsets in allocation {index} contradict its heap trace: {checked.fault}")
    if start < 0 or start + checked.peak > size:
        raise ModelError(f"a heap lies outside allocation {index}, which has {size:,} bytes")
    return Heap(index, size, start, problem, alignment, offsets, checked.peak)
