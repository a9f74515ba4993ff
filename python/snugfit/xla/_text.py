"""The heaps in the text that `--xla_dump_to` writes: a buffer assignment, and the live ranges of its values."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from snugfit._adapter import ModelError, Tensor
from snugfit.xla._heaps import Heap, Place, heap_of

_ALLOCATION = re.compile(r"^allocation (\d+): (?:\S+ )?size (\d+)(.*)((?:\n value: .*)*)", re.MULTILINE)
_VALUE = re.compile(
    r"^ value: <(\d+) ([^\s{>]+)(\{[\d,]*\})?( \(phi\))?[^>\n]*> \(size=(\d+),offset=(\d+)\): (\()?", re.M
)
_RANGE = re.compile(r"^ +(\S+\{[\d,]*\}):(\d+)-(\d+)$", re.MULTILINE)
LIVE_RANGES = "BufferLiveRange:"


@dataclass(slots=True)
class _Value:
    id: int
    name: str
    place: Place
    is_phi: bool
    """It stands for the values that reach a loop or come out of a condition."""
    is_tuple: bool
    first: int
    last: int


def read_text_heaps(assignment: str, live_ranges: str) -> list[Heap]:
    if "BufferAssignment:" not in assignment:
        raise ModelError("there is no buffer assignment here; use the file named *buffer-assignment.txt")
    if LIVE_RANGES not in live_ranges:
        raise ModelError("the dump has no live ranges; the file named *live-range.txt must lie beside this one")
    ranges = {name: (int(first), int(last)) for name, first, last in _RANGE.findall(live_ranges)}
    heaps = []
    allocations = _ALLOCATION.findall(assignment)
    if sum(lines.count("\n") for *_, lines in allocations) < assignment.count(" value: <"):
        raise ModelError("some values follow no allocation: the buffer assignment is damaged, or in an unknown form")
    for index, size, remarks, lines in allocations:
        if "preallocated-temp" not in remarks:
            continue
        values = [
            _Value(
                int(number),
                name + (element or "{}"),
                Place(int(index), int(offset), int(length)),
                bool(phi),
                bool(bracket),
                *ranges.get(name + (element or "{}"), (-1, -1)),
            )
            for number, name, element, phi, length, offset, bracket in _VALUE.findall(lines)
        ]
        if len(values) < lines.count("\n"):
            raise ModelError(f"a value of allocation {index} is cut short, or in an unknown form")
        if members := _in_heap(values):
            tensors = {
                each.id: Tensor(each.name.removesuffix("{}"), each.place.size, each.first, each.last)
                for each in members
            }
            places = {each.id: each.place for each in members}
            heaps.append(heap_of(tensors, _ties(members, _ends_of_arms(values)), places, int(index), int(size)))
    return heaps


def _in_heap(values: list[_Value]) -> list[_Value]:
    """XLA gives tuples room of their own, around the heap."""
    arrays = [each.place for each in values if each.place.size and not each.is_tuple]
    start = min((place.offset for place in arrays), default=0)
    end = max((place.offset + place.size for place in arrays), default=0)
    members = [each for each in values if each.place.size and start <= each.place.offset < end]
    for each in members:
        if each.first < 0:
            raise ModelError(f"the value {each.name} has no live range; are the two files of one module, and whole?")
    return members


def _ends_of_arms(values: list[_Value]) -> set[int]:
    """An arm's results are live to its end, as is the tuple of them, which lies where the condition's own does."""
    joined = {each.place for each in values if each.is_phi and each.is_tuple}
    return {each.last for each in values if each.is_tuple and each.place in joined}


def _ties(values: list[_Value], ends_of_arms: set[int]) -> dict[int, int]:
    """The text does not say which values are one buffer, so those at one offset are tied wherever they might be."""
    by_offset = defaultdict(list)
    for each in sorted(values, key=lambda each: (each.first, each.last)):
        by_offset[each.place.offset].append(each)
    pairs = []
    for sharers in by_offset.values():
        longest = sharers[0]
        for each in sharers[1:]:
            if each.first <= longest.last:
                pairs.append((each.id, longest.id))
            longest = max(longest, each, key=lambda value: value.last)

        phis = defaultdict(list)
        following: dict[int, _Value] = {}
        for each in reversed(sharers):
            size = each.place.size
            if each.is_phi:
                phis[size, each.name.partition("{")[2]].append(each.id)
            phi = following.get(size)
            if phi and (each.last in ends_of_arms or phi.name.endswith("{}")):
                pairs.append((each.id, phi.id))
            if each.is_phi:
                following[size] = each
        pairs += [pair for same_element in phis.values() for pair in pairwise(same_element)]
    return _spanning_forest(pairs)


def _spanning_forest(pairs: list[tuple[int, int]]) -> dict[int, int]:
    """Ties each value to the lowest of those that the pairs join it to."""
    parents: dict[int, int] = {}

    def root(value: int) -> int:
        while value in parents:
            parents[value] = parents.get(parents[value], parents[value])
            value = parents[value]
        return value

    for pair in pairs:
        low, high = sorted(map(root, pair))
        if low != high:
            parents[high] = low
    return {value: root(value) for value in list(parents)}
