"""Plans the heaps of an XLA dump again, to compare with XLA's own plan."""

from __future__ import annotations

import argparse
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snugfit._adapter import Layout, Model, ModelError, Outcome, lay_out, layout_of
from snugfit._problem import Problem
from snugfit.xla._dump import files_of, heaps_in, modules_in, read_heaps
from snugfit.xla._heaps import Heap

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from snugfit._problem import Options
    from snugfit._result import Result

__all__ = ["Heap", "HeapPlan", "ModelError", "open_model", "plan", "read_heaps"]


@dataclass(frozen=True)
class HeapPlan:
    heap: Heap
    offsets: list[int]
    """From the heap's start."""
    peak: int
    """Never above XLA's."""
    lower_bound: int

    @property
    def saved(self) -> int:
        """By how much the allocation can shrink, with whatever follows the heap still aligned."""
        return (self.heap.xla_peak - self.peak) // self.heap.alignment * self.heap.alignment


def plan(dump: bytes, **options: Unpack[Options]) -> list[HeapPlan]:
    """Takes the contents of an `.hlo.pb` file. Raises `ModelError`."""
    return [_better_plan(heap, lay_out(heap.problem, options)) for heap in read_heaps(dump)]


def _better_plan(heap: Heap, layout: Layout) -> HeapPlan:
    offsets = layout.offsets if layout.peak < heap.xla_peak else heap.xla_offsets
    return HeapPlan(heap, offsets, min(layout.peak, heap.xla_peak), layout.result.lower_bound)


class _Module(Model):
    """Its problem is its largest heap, with XLA's offsets as hints."""

    def __init__(self, path: Path) -> None:
        self.heaps = heaps_in(path)
        self.path, self.sources = path, files_of(path)
        self.largest = max(self.heaps, key=lambda heap: heap.xla_peak, default=None)
        self.problem = Problem(lower=[], upper=[], size=[])
        if self.largest:
            self.problem = replace(self.largest.problem, hint=self.largest.xla_offsets)
        if len(self.heaps) > 1:
            self.notes = [f"the problem is the largest of {len(self.heaps)} heaps"]

    def outcome(self, result: Result) -> Outcome:
        plans = [
            _better_plan(heap, layout_of(result) if heap is self.largest else lay_out(heap.problem, result.options))
            for heap in self.heaps
        ]
        theirs = sum({heap.allocation: heap.allocation_size for heap in self.heaps}.values())
        ours = theirs - sum(planned.saved for planned in plans)
        figures = {"xla_arena": theirs, "arena": ours, "heaps": [*map(_figures, plans)]}
        if not self.largest:
            return Outcome("no heap trace: there is nothing to plan", figures=figures)
        lines = [
            ("xla", f"its own plan of the largest heap takes {self.largest.xla_peak:,} bytes"),
            ("arena", f"XLA {theirs:,} bytes, Snugfit {ours:,}"),
        ]
        return Outcome("\n".join(map(_line, plans)), lines, figures | {"xla_peak": self.largest.xla_peak})


def _line(planned: HeapPlan) -> str:
    heap = planned.heap
    verdict = "optimal" if planned.peak == planned.lower_bound else f"lower bound {planned.lower_bound:,}"
    return (
        f"heap in allocation {heap.allocation}: {len(planned.offsets):,} buffers, {len(heap.problem.aliases):,} ties, "
        f"aligned to {heap.alignment}; XLA {heap.xla_peak:,} bytes, Snugfit {planned.peak:,} ({verdict})"
    )


def _figures(planned: HeapPlan) -> dict[str, object]:
    heap = planned.heap
    return {
        "allocation": heap.allocation,
        "start": heap.start,
        "alignment": heap.alignment,
        "ties": len(heap.problem.aliases),
        "xla_peak": heap.xla_peak,
        "peak": planned.peak,
        "lower_bound": planned.lower_bound,
        "offsets": dict(zip(heap.problem.names or (), planned.offsets, strict=True)),
    }


def open_model(path: str | os.PathLike[str]) -> Model:
    """Takes a module's proto or text, or a dump's folder, of which it takes the largest heap. Raises `ModelError`."""
    path = Path(path)
    if not path.is_dir():
        return _Module(path)
    modules = []
    for each in modules_in(path):
        try:
            modules.append(_Module(each))
        except ModelError as error:
            raise ModelError(f"{each.name}: {error}") from error
    chosen = max(modules, key=lambda module: module.largest.xla_peak if module.largest else 0)
    chosen.sources = [source for module in modules for source in module.sources]
    if len(modules) > 1:
        chosen.notes = [f"of {len(modules)} modules, {chosen.path.name} has the largest heap", *chosen.notes]
    return chosen


def add_arguments(_parser: argparse.ArgumentParser) -> None:
    """A dump leaves nothing to choose."""


def keywords_of(_arguments: argparse.Namespace) -> dict[str, Any]:
    return {}
