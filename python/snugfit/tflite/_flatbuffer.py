"""Reads one field of many tables at a time. The generated schema reads every field, and takes five times as long."""

from __future__ import annotations

from collections.abc import Sequence
from struct import Struct, unpack_from

_signed = Struct("<i").unpack_from
_unsigned = Struct("<I").unpack_from
_SLOTS = 20  # more than any table of the schema has


class Tables:
    """Fields go by their slots in the schema. Damage raises `struct.error` or `IndexError`."""

    def __init__(self, data: bytes, positions: Sequence[int]) -> None:
        self._data = data
        self.positions = positions
        vtables = [at - _signed(data, at)[0] for at in positions]
        layouts = {vtable: self._layout(vtable) for vtable in set(vtables)}
        self._layouts = [layouts[vtable] for vtable in vtables]

    @classmethod
    def root(cls, data: bytes) -> Tables:
        return cls(data, _unsigned(data))

    def _layout(self, vtable: int) -> tuple[int, ...]:
        if vtable < 0:
            raise IndexError(vtable)
        slots = min(unpack_from("<H", self._data, vtable)[0] // 2 - 2, _SLOTS)
        return unpack_from(f"<{slots}H", self._data, vtable + 4) + (0,) * (_SLOTS - slots)

    def has_slots_from(self, first: int) -> bool:
        return any(any(layout[first:]) for layout in self._layouts)

    def _fields(self, slot: int) -> list[int]:
        return [layout[slot] and at + layout[slot] for at, layout in zip(self.positions, self._layouts, strict=True)]

    def numbers(self, slot: int, code: str, default: int = 0) -> list[int]:
        """`code` is the type, as `struct` spells it."""
        data, read = self._data, Struct(f"<{code}").unpack_from
        return [read(data, at)[0] if at else default for at in self._fields(slot)]

    def targets(self, slot: int) -> list[int]:
        """The positions of the tables, vectors or strings that a field points to; 0 where it is absent."""
        data = self._data
        targets = [at and at + _unsigned(data, at)[0] for at in self._fields(slot)]
        _unsigned(data, max(targets, default=0))
        return targets

    def spans(self, slot: int, width: int = 1) -> list[tuple[int, int]]:
        """Where each vector's elements begin and end."""
        data = self._data
        spans = [(at + 4, at + 4 + width * _unsigned(data, at)[0]) if at else (0, 0) for at in self.targets(slot)]
        if any(end > len(data) for _, end in spans):
            raise IndexError(slot)
        return spans

    def integers(self, slot: int) -> list[tuple[int, ...]]:
        data = self._data
        return [unpack_from(f"<{(end - begin) // 4}i", data, begin) for begin, end in self.spans(slot, 4)]

    def strings(self, slot: int) -> list[str]:
        data = self._data
        return [data[begin:end].decode(errors="replace") for begin, end in self.spans(slot)]

    def children(self, slot: int) -> list[Tables]:
        """For a field that is a vector of tables."""
        data = self._data
        return [
            Tables(data, [at + _unsigned(data, at)[0] for at in range(begin, end, 4)])
            for begin, end in self.spans(slot, 4)
        ]
