"""The heaps in a proto, from the heap simulator's traces."""

from __future__ import annotations

from collections import defaultdict
from operator import itemgetter
from typing import Any

from snugfit._adapter import ModelError, Tensor, needs_extra
from snugfit.xla._heaps import Heap, Place, heap_of

with needs_extra("xla"):
    from snugfit.xla._proto import ALLOC, FREE, SHARE_WITH, buffer_assignment


def read_proto_heaps(dump: bytes) -> list[Heap]:
    assignment = buffer_assignment(dump)
    allocations = assignment.buffer_allocations
    sizes = {allocation.index: allocation.size for allocation in allocations}
    places = {
        assigned.logical_buffer_id: Place(allocation.index, assigned.offset, assigned.size)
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
        heaps += [heap_of(members, ties, places, index, sizes[index]) for index, members in by_allocation.items()]
        traced.update(tensors)
    _require_room(heaps, {buffer: place for buffer, place in places.items() if buffer not in traced})
    return heaps


def _require_room(heaps: list[Heap], untraced: dict[int, Place]) -> None:
    """Planning a heap again must not disturb anything else."""
    claims = [(Place(heap.allocation, heap.start, heap.xla_peak), None) for heap in heaps if heap.xla_peak]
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


def _replay(events: Any, places: dict[int, Place]) -> tuple[dict[int, Tensor], dict[int, int]]:  # noqa: ANN401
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
