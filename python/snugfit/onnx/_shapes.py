"""Finds the largest shape of every tensor, node by node."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from onnx import NodeProto

from snugfit._adapter import ModelError
from snugfit.onnx._control import CONTROL
from snugfit.onnx._declared import Declared
from snugfit.onnx._facts import UNKNOWN, Fact, Shape
from snugfit.onnx._graphs import operator_of
from snugfit.onnx._index import Graph, Index, Tensors
from snugfit.onnx._inference import Inference, NodeError
from snugfit.onnx._rules import DATA_DEPENDENT, MOST_CASES, ceilings
from snugfit.onnx._spans import low
from snugfit.onnx._validity import can_make

# Of a tensor that no run makes, as in an arm that is never taken.
NEVER_MADE = Fact(dims=(0,))


@dataclass
class Findings:
    facts: list[Fact]
    """For each tensor, the largest that it gets."""
    unsteady: set[int] = field(default_factory=set)
    """Tensors for which other rounds of a loop, or other ranks upstream, give other facts."""
    growing: set[int] = field(default_factory=set)
    """The state of a loop, where it grows with every round."""
    faults: dict[str, str] = field(default_factory=dict)
    """By the path of an arm that cannot run on these shapes, the reason. It is empty if the arm can."""

    def unbounded(self) -> list[int]:
        if all(fact is NEVER_MADE or fact.is_bounded for fact in set(self.facts)) and not self.growing:
            return []
        is_open = [fact is not NEVER_MADE and not fact.is_bounded for fact in self.facts]
        return [tensor for tensor in range(len(is_open)) if is_open[tensor] or tensor in self.growing]


def find_shapes(index: Index, declared: Declared, inference: Inference) -> Findings:
    """Where a rank depends on the data, the model is walked once for each case."""
    findings = Findings([NEVER_MADE] * len(index.names))
    errors = []
    pending: list[list[int]] = [[]]
    walked: set[str] = set()
    for count in range(1, MOST_CASES + 1):
        walk = _Walk(index, inference, declared, findings, pending, walked)
        try:
            walk.graph(index.graph, [])
        except NodeError as error:  # in this case the model does not run any further
            errors.append(error)
        if not pending:
            if len(errors) == count:
                raise errors[0]
            return findings
    raise ModelError(f"the ranks of too many tensors depend on the data, such as that of {walk.open_rank!r}")


@dataclass
class _Walk:
    index: Index
    inference: Inference
    declared: Declared
    findings: Findings
    pending: list[list[int]]
    walked: set[str]

    def __post_init__(self) -> None:
        self._facts = [NEVER_MADE] * len(self.index.names) + self.index.constants
        # Layers repeat. By a node's signature and the facts of its operands, those of its results.
        self._results: dict[Hashable, list[Fact]] = {}
        self._planned = self.pending.pop()
        self._taken: list[int] = []
        self.loops = 0
        self.open_rank = ""

    def graph(self, graph: Graph, arguments: Sequence[Fact]) -> list[Fact]:
        """Returns the facts of its outputs."""
        for at, tensor in enumerate(graph.inputs):
            self._facts[tensor] = self.declared.settle(tensor, arguments[at] if at < len(arguments) else UNKNOWN)
        try:
            self._nodes(graph)
        finally:
            self._keep_largest(graph)
        return [self._facts[tensor] for tensor in graph.outputs]

    def _nodes(self, graph: Graph) -> None:
        facts, given = self._facts, self.declared.given_tensors
        fact_of, known = facts.__getitem__, self._results.get
        for node, (signature, operands, writes) in enumerate(
            zip(graph.signatures, graph.operands, graph.writes, strict=True)
        ):
            question = (signature, *map(fact_of, operands))
            results = known(question)
            if results is None or (given and not given.isdisjoint(writes)):
                results = self._work_out(graph, node, question)
            if len(results) == 1:
                facts[writes[0]] = results[0]
            elif results:
                facts[writes[0] : writes[-1] + 1] = results

    def _keep_largest(self, graph: Graph) -> None:
        largest, own = self.findings.facts, slice(graph.tensors.start, graph.tensors.stop)
        if graph.path not in self.walked:
            self.walked.add(graph.path)
            largest[own] = self._facts[own]
            return
        for tensor, known, fact in zip(graph.tensors, largest[own], self._facts[own], strict=True):
            if known is NEVER_MADE:
                largest[tensor] = fact
            elif fact is not NEVER_MADE and (known.element, known.dims) != (fact.element, fact.dims):
                self.findings.unsteady.add(tensor)
                if known.size is not None and (fact.size is None or fact.size > known.size):
                    largest[tensor] = fact

    def _work_out(self, graph: Graph, at: int, question: Hashable) -> list[Fact]:
        node, writes = self.index.kinds[graph.kinds[at]], graph.writes[at]
        inputs = [self._facts[tensor] for tensor in graph.operands[at]]
        places = [place for place, name in enumerate(node.output) if name]
        try:
            cases = [[case[place] for place in places] for case in self._cases_of(graph, at, node, inputs)]
        except NodeError:
            if at in graph.control or (seen := self.declared.seen_in_run(writes)) is None:
                raise
            return seen
        found = self._choose(writes, cases)
        is_open = operator_of(node) in DATA_DEPENDENT and all(each.is_bounded for each in inputs[:2])
        most: Sequence[Shape | None] = ceilings(node, inputs) if is_open else [None] * len(node.output)
        results = [
            self._settle(tensor, fact, most[place], node, inputs)
            for tensor, fact, place in zip(writes, found, places, strict=True)
        ]
        if results == found and len(cases) == 1 and at not in graph.control and all(f.is_bounded for f in found):
            self._results[question] = results
        return results

    def _settle(self, tensor: int, found: Fact, ceiling: Shape | None, node: NodeProto, inputs: list[Fact]) -> Fact:
        name, is_sure_to_run = self.index.names[tensor], not self._taken
        if is_sure_to_run:
            _require_room(name, found, self.declared.fact_of(tensor), node)
        fact = self.declared.settle(tensor, found, ceiling)
        if is_sure_to_run and inputs and not found.is_bounded and not can_make(node, inputs[0], fact):
            raise ModelError(f"{name!r} is said to be {fact}, which no {node.op_type} makes of {inputs[0]}")
        return fact

    def _cases_of(self, graph: Graph, at: int, node: NodeProto, inputs: list[Fact]) -> list[list[Fact]]:
        bodies = _Bodies(self, graph.control[at].bodies if at in graph.control else {})
        if control := CONTROL.get(operator_of(node)):
            return control(node, inputs, bodies)
        for attribute in bodies.graphs:
            bodies.repeat(attribute, [])
        if bodies.graphs:
            return [[UNKNOWN] * len(node.output)]
        try:
            return self.inference.cases_of(graph.kinds[at], inputs)
        except ModelError as error:
            made = next((self.index.names[tensor] for tensor in graph.writes[at]), "")
            raise type(error)(f"shape inference failed at {made!r} (from {node.op_type}): {error}") from error

    def _choose(self, writes: Tensors, cases: list[list[Fact]]) -> list[Fact]:
        if len(cases) == 1 or not writes:
            return cases[0]
        self.open_rank = self.index.names[writes[0]]
        fitting = [case for case in cases if all(map(self._has_given_rank, writes, case))] or cases[:1]
        if len(fitting) == 1:
            return fitting[0]
        if self.loops:
            raise ModelError(
                f"the rank of {self.open_rank!r} may change from round to round; give its shape with --shape"
            )
        if len(self._taken) == len(self._planned):
            self.pending += ([*self._taken, other] for other in range(1, len(fitting)))
            self._planned.append(0)
        self._taken.append(self._planned[len(self._taken)])
        return fitting[self._taken[-1]]

    def _has_given_rank(self, tensor: int, fact: Fact) -> bool:
        return (given := self.declared.given(tensor)) is None or fact.dims is None or len(given) == len(fact.dims)


class _Bodies:
    """The subgraphs of one node, as the operators in _control.py run them."""

    def __init__(self, walk: _Walk, graphs: dict[str, Graph]) -> None:
        self._walk, self.graphs, self.declared = walk, graphs, walk.declared
        self.names, self.growing = walk.index.names, walk.findings.growing

    def repeat(self, attribute: str, arguments: Sequence[Fact]) -> list[Fact]:
        self._walk.loops += 1
        try:
            return self._walk.graph(self.graphs[attribute], arguments)
        finally:
            self._walk.loops -= 1

    def take_any(self, arms: Sequence[str]) -> list[list[Fact]]:
        faults, outcomes, errors = self._walk.findings.faults, [], []
        for graph in map(self.graphs.__getitem__, arms):
            try:
                outcomes.append(self._walk.graph(graph, []))
                faults[graph.path] = ""
            except NodeError as error:
                faults.setdefault(graph.path, str(error))
                errors.append(error)
        if not outcomes:
            raise errors[0]
        return outcomes


def _require_room(name: str, found: Fact, declared: Fact, node: NodeProto) -> None:
    if declared.size is not None and (needed := found.size_at(low)) is not None and declared.size < needed:
        maker = f"loop carries {needed:,} in it" if node.op_type == "Loop" else f"{node.op_type} makes {needed:,}"
        raise ModelError(f"{name!r} is declared with {declared.size:,} bytes, but its {maker}")
