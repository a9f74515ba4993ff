"""Embeds a memory plan in a TensorFlow Lite model, for TFLite Micro."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from snugfit._adapter import Layout, ModelError, Tensor, lay_out, needs_extra, problem_of
from snugfit.tflite._runtime import NotLoadedError, Runtime, started_runtime

with needs_extra("tflite"):
    from snugfit.tflite._certainty import mistaken_for_variables, uncertain_until_measured
    from snugfit.tflite._flatbuffer import LEFT_TO_RUNTIME, METADATA_NAME, embed, read_model
    from snugfit.tflite._lifetimes import ALIGNMENT, Timeline

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from snugfit._problem import Options

__all__ = ["ModelError", "PlannedModel", "plan"]

_MAX_ARENA = 2**31 - 1


@dataclass(frozen=True)
class PlannedModel:
    model: bytes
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


def plan(data: bytes, **options: Unpack[Options]) -> PlannedModel:
    """Takes the contents of a `.tflite` file. Raises `ModelError`."""
    with started_runtime() as runtime:
        return _plan(data, runtime, options)


def _plan(data: bytes, runtime: Runtime, options: Options) -> PlannedModel:
    model = read_model(data)
    timeline = Timeline(model)
    tensors = timeline.tensors
    left = mistaken_for_variables(model)
    uncertain = uncertain_until_measured(model, timeline)
    layout = _lay_out(tensors, options)
    unplanned = _Candidate(embed(data, [LEFT_TO_RUNTIME] * len(tensors)), [LEFT_TO_RUNTIME] * len(tensors))
    room = min(4 * sum(tensor.size for tensor in tensors) + 16 * len(data) + (64 << 20), _MAX_ARENA)
    try:
        theirs = runtime.ask("survey", unplanned.model, room)
    except NotLoadedError as error:
        if any(entry.name == METADATA_NAME for entry in model.metadata or []):
            message = f"the model has a plan, on which its operators may rely, and {error}"
            raise ModelError(message) from error
        ours = _candidate(data, tensors, layout, left | uncertain)
        return PlannedModel(ours.model, ours.offsets, layout.peak, layout.result.lower_bound, not_measured=str(error))

    resized = False
    for at, (tensor, size) in enumerate(zip(tensors, theirs["sizes"], strict=True)):
        # A tensor that shrank here may keep its stored size under the device's kernels.
        if (at in uncertain) if size is None else (size < tensor.size):
            left.add(at)
        if size not in (None, tensor.size):
            tensor.size, resized = size, True
    if resized:
        layout = _lay_out(tensors, options)
    ours = _candidate(data, tensors, layout, left)
    lower_bound = layout.result.lower_bound
    used = runtime.ask("usage", ours.model, room)

    # The runtime puts scratch buffers in the lowest holes that a plan leaves, and on top if it leaves none.
    if used["head"] > layout.peak:
        with suppress(NotLoadedError):
            holes = [
                Tensor(f"scratch {graph}:{at}", size, *timeline.runs[graph, at])
                for graph, at, size in runtime.ask("scratch", unplanned.model, room)
                if (graph, at) in timeline.runs
            ]
            layout = _lay_out(tensors + holes, options)
            roomier = _candidate(data, tensors, layout, left)
            lower_bound = max(lower_bound, layout.result.load)
            if (now := runtime.ask("usage", roomier.model, room))["total"] < used["total"]:
                ours, used = roomier, now

    if used["total"] > theirs["total"]:
        ours, used = unplanned, theirs
    return PlannedModel(ours.model, ours.offsets, used["head"], lower_bound, used["total"], theirs["total"])


class _Candidate(NamedTuple):
    model: bytes
    offsets: list[int]


def _lay_out(buffers: list[Tensor], options: Options) -> Layout:
    layout = lay_out(problem_of(buffers, ALIGNMENT), options)
    if layout.peak > _MAX_ARENA:
        raise ModelError(f"the arena would take {layout.peak:,} bytes, and the format's offsets end at 2 GiB")
    return layout


def _candidate(data: bytes, tensors: list[Tensor], layout: Layout, left: set[int]) -> _Candidate:
    """The tensors that are `left` to the runtime keep their room in the layout, as holes for it to find."""
    offsets = [
        layout.offsets[at] if each.size and at not in left else LEFT_TO_RUNTIME for at, each in enumerate(tensors)
    ]
    return _Candidate(embed(data, offsets), offsets)
