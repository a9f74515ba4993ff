"""A model with a plan in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from snugfit._adapter import ModelError, round_up
from snugfit.tflite._file import ALIGNMENT, File
from snugfit.tflite._probe import Probe
from snugfit.tflite._rewrite import MAX_ARENA
from snugfit.tflite._runtime import in_child


@dataclass(frozen=True)
class PlannedModel:
    model: bytes = field(repr=False)
    offsets: list[int]
    """For each tensor of each subgraph; -1 leaves it to the runtime."""
    peak: int
    """The bytes that tensors and scratch buffers take. If not measured, those of the tensors in their stored shapes."""
    lower_bound: int
    """Proved for `peak`."""
    arena: int | None = None
    """All that the runtime uses, as measured in it."""
    runtime_arena: int | None = None
    """The same with the runtime's own planner."""
    not_measured: str | None = None
    """Why the runtime did not load the model, if it did not."""
    orders: dict[int, list[int]] = field(default_factory=dict)
    """For each subgraph that was reordered, the old positions of its operators as they now run."""
    kept: dict[str, int] = field(default_factory=dict)
    """For each kept tensor, as it was named, its index among the model's outputs."""

    @cached_property
    def least_arena(self) -> int | None:
        """The smallest that the model loads in. It passes `arena` if the runtime needs more while it starts."""
        if self.arena is None:
            return None
        probe = Probe(File(self.model))

        def loads(size: int) -> bool:
            try:
                return bool(in_child(lambda: probe.usage(self.model, size)))
            except ModelError:  # some kernels crash when the arena runs out
                return False

        low, high = self.arena - ALIGNMENT, self.arena
        while high < MAX_ARENA and not loads(high):
            low, high = high, 2 * high
        while high - low > ALIGNMENT:
            middle = low + round_up((high - low) // 2, ALIGNMENT)
            low, high = (low, middle) if loads(middle) else (middle, high)
        return high
