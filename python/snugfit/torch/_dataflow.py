"""Makes a graph of operators that may change storage, and puts a program's nodes into a planned order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from snugfit._problem import MayShare, Operator, Problem

Node = TypeVar("Node", bound=Hashable)


@dataclass(slots=True, eq=False)
class Storage:
    """The bytes that a tensor and its views share."""

    name: str
    size: int
    buffer: int | None
    """Its position in the problem. Storage outside the arena has none, but still orders its users."""
    creator: int | None = None
    changer: int | None = None
    """The last operator that changed it."""
    readers: list[int] = field(default_factory=list)
    """Since that change."""


class Dataflow:
    """Takes the operators in an order that is right. Any order that the graph allows then gives the same results."""

    def __init__(self) -> None:
        self.operators: list[Operator] = []
        self._planned: list[Storage] = []
        self._times_named: Counter[str] = Counter()
        self._last_effect: int | None = None
        self._fence = -1
        self._is_fenced = False

    def storage(self, name: str, size: int, *, planned: bool = True) -> Storage:
        if not planned:
            return Storage(name, size, None)
        self._planned.append(Storage(name, size, len(self._planned)))
        return self._planned[-1]

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """The operators added meanwhile stay together and in order, and no other passes them."""
        was_fenced, self._is_fenced = self._is_fenced, True
        yield
        self._is_fenced = was_fenced

    def add(  # noqa: PLR0913
        self,
        name: str,
        *,
        reads: Iterable[Storage] = (),
        creates: Collection[Storage] = (),
        changes: Collection[Storage] = (),
        after: Iterable[int] = (),
        has_effect: bool = False,
        in_place: Iterable[tuple[Storage, Storage]] = (),
    ) -> int:
        """Operators with an effect, such as drawing random numbers, keep their order among themselves."""
        position = len(self.operators)
        used = dict.fromkeys([*reads, *changes])
        earlier = {*after, *(each.creator for each in used), *(each.changer for each in used)}
        for storage in changes:
            earlier.update(storage.readers)
        if has_effect:
            earlier.add(self._last_effect)
            self._last_effect = position
        before = {each for each in earlier if each is not None}
        if self._is_fenced:
            before.update(range(max(self._fence, 0), position))
            self._fence = position
        elif max(before, default=-1) < self._fence:
            before.add(self._fence)

        for storage in used:
            storage.readers.append(position)
        for storage in changes:
            storage.changer, storage.readers = position, []
        for storage in creates:
            storage.creator = position
        shares = [(result.buffer, source.buffer) for result, source in in_place]
        self.operators.append(
            Operator(
                self._unique(name),
                [each.buffer for each in used if each.buffer is not None],
                [each.buffer for each in creates if each.buffer is not None],
                [MayShare(result, source) for result, source in shares if result is not None and source is not None],
                sorted(before - {each.creator for each in used if each.buffer is not None}),
            )
        )
        return position

    def _unique(self, name: str) -> str:
        self._times_named[name] += 1
        return name if self._times_named[name] == 1 else f"{name}#{self._times_named[name]}"

    def problem(self, kept: Iterable[Storage], alignment: int) -> Problem:
        """What is `kept` lives to the end."""
        sizes, names = [each.size for each in self._planned], [each.name for each in self._planned]
        if not self.operators:
            return Problem(lower=[0] * len(sizes), upper=[1] * len(sizes), size=sizes, names=names, alignment=alignment)
        outputs = sorted({each.buffer for each in kept if each.buffer is not None})
        return Problem(size=sizes, names=names, alignment=alignment, operators=self.operators, outputs=outputs)


def arranged(
    nodes: Sequence[Node],
    needs: Callable[[Node], Iterable[Node]],
    operators: Iterable[Node],
    waits: Mapping[Node, Node],
) -> list[Node]:
    """The `operators` in the order given. Any other node, such as a view, follows what it needs or waits for."""
    turns = {node: (turn, 0) for turn, node in enumerate(dict.fromkeys(operators))}
    for position, node in enumerate(nodes, 1):
        if node not in turns:
            earlier = [*needs(node), waits[node]] if node in waits else needs(node)
            turns[node] = (max((turns[each][0] for each in earlier), default=-1), position)
    return sorted(nodes, key=turns.__getitem__)
