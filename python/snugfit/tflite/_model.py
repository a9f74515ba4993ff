"""An opened model: its problem, and the planned file that a result gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from snugfit._adapter import Model, ModelError, Outcome
from snugfit._solve import check
from snugfit.tflite._certainty import mistaken_for_variables, uncertain_until_measured
from snugfit.tflite._file import File, Operator
from snugfit.tflite._graph import Graph
from snugfit.tflite._keep import tensor_named
from snugfit.tflite._overlap import overlaps
from snugfit.tflite._planned import PlannedModel
from snugfit.tflite._probe import Probe, Survey, Usage
from snugfit.tflite._rewrite import LEFT_TO_RUNTIME, MAX_ARENA, METADATA_NAME, embed
from snugfit.tflite._runtime import NotLoadedError, in_child

if TYPE_CHECKING:
    from snugfit._problem import MayShare, Problem
    from snugfit._result import Result

_OVERLAP_NOTE = (
    "--overlap holds for TFLite Micro's reference kernels. Optimised ones (CMSIS-NN, Xtensa, ESP-NN) may read in "
    "another order, and then compute wrong outputs with no error."
)


class MicroModel(Model):
    endings = (".tflite",)

    def __init__(self, data: bytes, *, overlap: bool = False, keep: Iterable[str | int] = ()) -> None:
        self._file = file = File(data)
        self._overlap = overlap
        self._named = {str(name): tensor_named(file, name) for name in ([keep] if isinstance(keep, str) else keep)}
        self._kept = [at for at in dict.fromkeys(self._named.values()) if at not in file.subgraphs[0].outputs]
        self._left = mistaken_for_variables(file)
        self._theirs: Usage | None = None
        self._not_measured: str | None = None
        self._corrected: set[int] = set()
        self._probe = Probe(file)

        stored = [tensor.arena_bytes() for tensor in file.tensors]
        _require_format_fits(max(stored, default=0))
        self._room = min(4 * sum(stored) + 16 * len(data) + (64 << 20), MAX_ARENA)
        survey = self._survey()
        self._left |= uncertain_until_measured(file).difference(survey.read if survey else ())
        if survey:
            self._theirs, self._corrected = survey.usage, set(survey.corrected)
            self.overhead = survey.usage.total - survey.usage.head
            for at, shape in survey.corrected.items():
                file.tensors[at].shape = shape
                if file.tensors[at].arena_bytes() < stored[at]:  # the device's kernel may keep the stored size
                    self._left.add(at)
        self._graph = Graph(file, survey.scratch if survey else {}, self._kept)
        self.problem = self._graph.with_overlaps(self._overlaps) if overlap else self._graph.problem
        self.notes = [_OVERLAP_NOTE] if overlap else []

    def _survey(self) -> Survey | None:
        has_plan = any(entry.name == METADATA_NAME for entry in self._file.metadata)
        unplanned = [LEFT_TO_RUNTIME] * len(self._file.tensors)
        data = embed(self._file, unplanned, self._kept) if has_plan or self._kept else self._file.data
        try:
            return in_child(lambda: self._probe.survey(data, self._room))
        except NotLoadedError as error:
            if has_plan:
                raise ModelError(f"the model has a plan, on which its operators may rely, and {error}") from error
            self._not_measured = str(error)
            return None

    def _overlaps(self, operator: Operator) -> list[MayShare]:
        """A distance holds only between tensors that the plan places, and for shapes that every port agrees on."""
        operands = operator.inputs + operator.outputs
        certain = self._left.isdisjoint(operands) and self._corrected.isdisjoint(operands)
        return overlaps(self._file, operator) if certain else []

    def remedies(self) -> Mapping[str, Problem]:
        if self._overlap:
            return {}
        problem = self._graph.with_overlaps(self._overlaps)
        return {"--overlap": problem} if any(len(step.in_place) for step in problem.operators) else {}

    def least_memory(self) -> int:
        """No plan needs less than one that puts every tensor at 0."""
        return self._with_offsets([0] * len(self._graph.tensors), {}).least_arena or 0

    def planned(self, result: Result) -> PlannedModel:
        assert result.offsets is not None and result.peak is not None
        _require_format_fits(result.peak)
        orders = {} if result.order is None else self._graph.orders(result.order.tolist())
        ours = self._with_offsets(result.offsets.tolist(), orders)
        if not self._theirs:
            return replace(ours, peak=result.peak, lower_bound=result.lower_bound)
        if ours.peak > result.peak:
            # The runtime fills holes from the bottom, the largest buffer first, so one may take another's.
            sizes = map(int, self.problem.size)
            upside_down = [result.peak - at - size for at, size in zip(result.offsets.tolist(), sizes, strict=True)]
            if check(self.problem, upside_down, order=result.order):
                ours = min(ours, self._with_offsets(upside_down, orders), key=lambda each: each.peak)
        if (ours.arena or 0) > self._theirs.total:
            ours = self._with_offsets([], {})
        return replace(ours, lower_bound=result.lower_bound)

    def _with_offsets(self, placed: list[int], orders: dict[int, list[int]]) -> PlannedModel:
        """The tensors that are left to the runtime keep their room in the plan, as holes for it to find."""
        offsets = [LEFT_TO_RUNTIME] * len(self._file.tensors)
        for at, size, offset in zip(self._graph.tensors, self.problem.size, placed, strict=False):
            if size and at not in self._left:
                offsets[at] = offset
        data = embed(self._file, offsets, self._kept, orders)
        outputs = [*self._file.subgraphs[0].outputs, *self._kept]
        kept = {name: outputs.index(at) for name, at in self._named.items()}
        planned = PlannedModel(data, offsets, peak=0, lower_bound=0, orders=orders, kept=kept)
        if not self._theirs:
            return replace(planned, not_measured=self._not_measured)
        used = in_child(lambda: self._probe.usage(data, self._room))
        return replace(planned, peak=used.head, arena=used.total, runtime_arena=self._theirs.total)

    def outcome(self, result: Result) -> Outcome:
        planned = self.planned(result)
        count = sum(offset >= 0 for offset in planned.offsets)
        lines, warnings = [], []
        if planned.not_measured:
            lines.append(("sizes", "these count stored shapes, and the runtime places any tensor of uncertain size"))
            warnings.append(f"the arena was not measured, since {planned.not_measured}")
        else:
            theirs = f"with the runtime's own planner, {planned.runtime_arena:,}"
            lines.append(("arena", f"{planned.arena:,} bytes; {theirs}"))
            if planned.least_arena != planned.arena:
                lines.append(("start-up", f"AllocateTensors needs an arena of {planned.least_arena:,} bytes"))
            if not count:
                lines.append(("offsets", "all are left to the runtime, in the old order, since its plan is smaller"))
        lines += [("kept", f"{name} is output {index}") for name, index in planned.kept.items()]
        headline = f"{count:,} tensors planned in {planned.peak:,} bytes (lower bound {planned.lower_bound:,})"
        return Outcome(
            headline=f"{headline}, in a new order" if planned.orders else headline,
            lines=lines,
            figures={"least_arena": planned.least_arena} | {k: v for k, v in vars(planned).items() if k != "model"},
            files={".tflite": lambda _: planned.model},
            warnings=warnings,
            measured=planned.least_arena,
        )


def _require_format_fits(size: int) -> None:
    if size > MAX_ARENA:
        raise ModelError(f"the arena would take {size:,} bytes, and the format's offsets end at 2 GiB")
