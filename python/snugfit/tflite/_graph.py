"""A model as a graph of operators, with each subgraph's inside the operator that calls it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from snugfit._problem import MayShare, Problem
from snugfit._problem import Operator as Step
from snugfit.tflite._certainty import KNOWN_KINDS
from snugfit.tflite._file import ALIGNMENT, File, Operator

_CONTROL_DEPENDENCIES = "model_control_dependencies"
"""Metadata that names operators by their positions."""


class Graph:
    """Its buffers are the activations, and then a hole for each operator's scratch.

    A *fixed* step keeps its place among all others. A *stateful* one keeps its place among its like.
    """

    def __init__(self, file: File, scratch: Mapping[int, int], kept: Sequence[int]) -> None:
        self._file = file
        self._scratch = scratch
        self.tensors = [at for at, tensor in enumerate(file.tensors) if tensor.is_activation]
        """The first buffers' positions in the plan."""
        self._buffer_of = {at: buffer for buffer, at in enumerate(self.tensors)}
        self._state = {at for at, tensor in enumerate(file.tensors) if tensor.is_variable or tensor.type == "RESOURCE"}
        self._sizes = [file.tensors[at].arena_bytes() for at in self.tensors]
        self._names = [file.tensors[at].short_name for at in self.tensors]
        self._holes: dict[tuple[int, int], int] = {}
        self._all_fixed = any(entry.name == _CONTROL_DEPENDENCIES for entry in file.metadata)

        self._steps: list[Step] = []
        self._step_names: set[str] = set()
        self._origins: dict[int, tuple[int, int]] = {}  # of steps: the subgraph and the operator
        self._begun: set[int] = set()  # buffers
        self._entered: set[int] = set()  # subgraphs
        self._last_fixed = self._last_stateful = -1

        self._begin()
        self._run(0)
        self.problem = Problem(
            size=self._sizes,
            names=_unique(self._names, chain(self.tensors, count(len(file.tensors)))),
            alignment=ALIGNMENT,
            operators=self._steps,
            outputs=self._buffers([*file.subgraphs[0].outputs, *kept]),
        )

    def with_overlaps(self, overlaps: Callable[[Operator], list[MayShare]]) -> Problem:
        """Takes pairs of tensors. A tensor that is written again, as in a subgraph with two callers, gets none."""
        steps = self._steps.copy()
        for at, (graph, position) in self._origins.items():
            if self._file.calls[graph] == 1:
                pairs = (
                    MayShare(self._buffer_of.get(result, -1), self._buffer_of.get(source, -1), distance)
                    for result, source, distance in overlaps(self._file.subgraphs[graph].operators[position])
                )
                step = steps[at]
                own = [pair for pair in pairs if pair.buffer in step.writes and pair.other in step.reads]
                steps[at] = step._replace(in_place=own)
        return replace(self.problem, operators=steps)

    def orders(self, order: Iterable[int]) -> dict[int, list[int]]:
        """For each subgraph that an order of the steps changes, its operators as they now run."""
        orders: dict[int, list[int]] = {}
        for step in order:
            if step in self._origins:
                graph, position = self._origins[step]
                orders.setdefault(graph, []).append(position)
        return {graph: each for graph, each in orders.items() if each != sorted(each)}

    def _begin(self) -> None:
        """The runtime gives tensors that nothing uses a moment of their own, and then the inputs one."""
        file, main = self._file, self._file.subgraphs[0]
        used = {at for operator in file.operators() for at in operator.inputs + operator.outputs}
        needs_moment = not main.operators or not used.issuperset(main.inputs)
        used.update(at for graph in file.calls for at in file.subgraphs[graph].inputs + file.subgraphs[graph].outputs)
        if unused := [buffer for buffer, at in enumerate(self.tensors) if at not in used and self._sizes[buffer]]:
            self._add("unused", [], unused, fixed=True)
        if unused or needs_moment:
            self._add("inputs", [], self._buffers(main.inputs), fixed=True)
        self._begun.update(self._buffers(main.inputs))

    def _run(self, graph: int) -> None:
        file = self._file
        is_first_call = graph not in self._entered
        self._entered.add(graph)
        for position, operator in enumerate(file.subgraphs[graph].operators):
            name = self._name_of(operator)
            reads, writes = self._buffers(operator.inputs), self._buffers(operator.outputs)
            callees = file.callees(operator)
            # An unknown kernel may have any effect. So may a write to anything but an activation of its own.
            fixed = bool(callees) or operator.kind not in KNOWN_KINDS or len(writes) != len(operator.outputs)
            if operator.table in self._scratch:
                writes.append(self._hole(graph, position, name))
            if is_first_call:
                self._origins[len(self._steps)] = (graph, position)
            stateful = not self._state.isdisjoint(operator.inputs + operator.outputs)
            self._add(name, reads, writes, fixed=fixed or self._all_fixed or file.calls[graph] > 1, stateful=stateful)
            for callee in callees:
                subgraph = file.subgraphs[callee]
                self._add(f"subgraph{callee}/inputs", [], self._buffers(subgraph.inputs), fixed=True)
                self._run(callee)
                self._add(f"subgraph{callee}/outputs", self._buffers(subgraph.outputs), [], fixed=True)
            if callees:  # its operands are read and written until it ends
                self._add(f"{name}_END", list(dict.fromkeys(reads + writes)), [], fixed=True)

    def _add(self, name: str, reads: list[int], writes: list[int], *, fixed: bool, stateful: bool = False) -> None:
        at = len(self._steps)
        self._begun.update(reads)
        if not self._begun.isdisjoint(writes):  # a buffer has one writer, so a later one only keeps it alive
            reads = list(dict.fromkeys(reads + [buffer for buffer in writes if buffer in self._begun]))
            writes = [buffer for buffer in writes if buffer not in self._begun]
            fixed = True
        self._begun.update(writes)
        after = [self._last_fixed] if self._last_fixed >= 0 else []
        if fixed:
            after += range(self._last_fixed + 1, at)
            self._last_fixed = at
        elif stateful:
            after += [self._last_stateful] if self._last_stateful > self._last_fixed else []
            self._last_stateful = at
        while name in self._step_names:
            name = f"{name}#{at}"
        self._step_names.add(name)
        self._steps.append(Step(name, reads, writes, (), after))

    def _buffers(self, tensors: Iterable[int]) -> list[int]:
        buffer_of = self._buffer_of
        return [buffer_of[at] for at in dict.fromkeys(tensors) if at in buffer_of]

    def _hole(self, graph: int, position: int, name: str) -> int:
        if (graph, position) not in self._holes:
            self._holes[graph, position] = len(self._sizes)
            self._sizes.append(self._scratch[self._file.subgraphs[graph].operators[position].table])
            self._names.append(f"{name} scratch")
        return self._holes[graph, position]

    def _name_of(self, operator: Operator) -> str:
        """Operators have no names, but the converter names an output after the layer that made it."""
        kind = operator.custom_name if operator.kind == "CUSTOM" and operator.custom_name else operator.kind
        output = next(iter(operator.outputs), -1)
        module = self._file.tensors[output].short_name.rpartition("/")[0] if output >= 0 else ""
        return f"{module.replace('/', '.')}/{kind}" if module else kind


def _unique(names: Sequence[str], numbers: Iterable[int]) -> list[str]:
    """A name that is repeated, or could be taken for a numbered one, gets its number."""
    counts = Counter(names)
    pairs = zip(names, numbers, strict=False)
    return [name if counts[name] == 1 and "#" not in name else f"{name}#{number}" for name, number in pairs]
