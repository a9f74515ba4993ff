"""The allocations and releases of one device, in order. Each is one step of time."""

from __future__ import annotations

from snugfit._problem import Problem

_EARLIER = "earlier"


class History:
    def __init__(self) -> None:
        self.held = self.most_held = 0
        """Counted from what was held at the start."""
        self.reserved = 0
        """The most that the allocator took from the device."""
        self.unseen = 0
        """Bytes that were held throughout, of which only the total is known."""
        self.held_at_start = 0
        self.streams: set[int] = set()
        self._live: dict[int, int] = {}
        self._buffers: list[tuple[str, int, int]] = []
        self._ends: dict[int, int] = {}
        self._time = 1

    def allocate(self, address: int, size: int, origin: str) -> None:
        if address in self._live:  # its release was not recorded
            self.release(address, 0)
        self._live[address] = len(self._buffers)
        self._buffers.append((origin, self._time, size))
        self._time += 1
        self.held += size
        self.most_held = max(self.most_held, self.held)

    def release(self, address: int, size: int) -> None:
        self.hold_since_start(address, size)
        buffer = self._live.pop(address)
        self._ends[buffer] = self._time
        self._time += 1
        self.held -= self._buffers[buffer][2]

    def hold_since_start(self, address: int, size: int) -> None:
        """A block that was not seen to be allocated is older than the record."""
        if address not in self._live:
            self._live[address] = len(self._buffers)
            self._buffers.append((_EARLIER, 0, size))
            self.held_at_start += size

    def problem(self, alignment: int) -> Problem:
        return Problem(
            lower=[start for _, start, _ in self._buffers],
            upper=[self._ends.get(buffer, self._time) for buffer in range(len(self._buffers))],
            size=[size for _, _, size in self._buffers],
            names=[f"{origin}#{buffer}" for buffer, (origin, _, _) in enumerate(self._buffers)],
            alignment=alignment,
        )
