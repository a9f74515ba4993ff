"""Finds the largest shape of every tensor, node by node."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, MutableMapping, Sequence
from functools import partial

from onnx import GraphProto, ModelProto, NodeProto

from snugfit._adapter import ModelError
from snugfit.onnx._control import CONTROL
from snugfit.onnx._declared import Declared
from snugfit.onnx._facts import UNKNOWN, Fact, Shape, facts_of_initializers
from snugfit.onnx._graphs import operator_of, path_of, subgraphs
from snugfit.onnx._inference import Inference, NodeError
from snugfit.onnx._rules import DATA_DEPENDENT, MOST_CASES, ceilings
from snugfit.onnx._spans import low
from snugfit.onnx._validity import can_make

Scope = MutableMapping[str, Fact]


def largest_facts(model: ModelProto, declared: Declared) -> dict[str, Fact]:
    """By each tensor's path. Where a rank depends on the data, the model is walked once for each case."""
    inference = Inference(model)
    largest: dict[str, Fact] = {}
    errors = []
    pending: list[list[int]] = [[]]
    for count in range(1, MOST_CASES + 1):
        walk = _Walk(inference, declared, largest, pending)
        try:
            walk.graph(model.graph, {}, "", [])
        except NodeError as error:  # in this case the model does not run any further
            errors.append(error)
        if not pending:
            if len(errors) == count:
                raise errors[0]
            return largest
    raise ModelError(f"the ranks of too many tensors depend on the data, such as that of {walk.open_rank!r}")


class _Walk:
    def __init__(
        self, inference: Inference, declared: Declared, largest: dict[str, Fact], pending: list[list[int]]
    ) -> None:
        self._inference, self._declared, self._largest, self._pending = inference, declared, largest, pending
        self._planned = pending.pop()
        self._taken: list[int] = []
        self._loops = 0
        self._idle_arms = 0
        self.open_rank = ""

    def graph(self, graph: GraphProto, outer: Scope, path: str, arguments: Sequence[Fact]) -> list[Fact]:
        """Returns the facts of its outputs."""
        declared = self._declared.facts_of(graph, path)
        facts = facts_of_initializers(graph)
        scope: Scope = ChainMap(facts, outer) if outer else facts

        def define(name: str, found: Fact, ceiling: Shape | None = None) -> None:
            fact = facts[name] = self._declared.settle(name, found, declared.get(name, UNKNOWN), ceiling)
            known = self._largest.get(path + name)
            if known is None or (known.size is not None and (fact.size is None or fact.size > known.size)):
                self._largest[path + name] = fact

        for at, each in enumerate(graph.input):
            if at < len(arguments) or each.name not in facts:
                define(each.name, arguments[at] if at < len(arguments) else UNKNOWN)
        for at, node in enumerate(graph.node):
            inputs = [scope.get(name, UNKNOWN) for name in node.input]
            results = self._choose(node, self._cases_of(node, inputs, scope, partial(path_of, path, at, node)))
            is_open = operator_of(node) in DATA_DEPENDENT and all(each.is_bounded for each in inputs[:2])
            most = ceilings(node, inputs) if is_open else []
            for place, (name, found) in enumerate(zip(node.output, results, strict=True)):
                if not name:
                    continue
                is_sure_to_run = not (self._idle_arms or self._taken)
                if is_sure_to_run:
                    _require_room(name, found, declared.get(name, UNKNOWN), node)
                define(name, found, most[place] if place < len(most) else None)
                if is_sure_to_run and inputs and not found.is_bounded and not can_make(node, inputs[0], facts[name]):
                    raise ModelError(
                        f"{name!r} is said to be {facts[name]}, which no {node.op_type} makes of {inputs[0]}"
                    )
        return [scope.get(each.name, UNKNOWN) for each in graph.output]

    def _cases_of(
        self, node: NodeProto, inputs: list[Fact], scope: Scope, path_to: Callable[[str], str]
    ) -> list[list[Fact]]:
        inner = dict(subgraphs(node))

        def run(attribute: str, arguments: Sequence[Fact], *, is_idle: bool = False) -> list[Fact]:
            repeats = node.op_type != "If"
            self._loops += repeats
            self._idle_arms += is_idle
            outputs = self.graph(inner[attribute], scope, path_to(attribute), arguments)
            self._loops -= repeats
            self._idle_arms -= is_idle
            return outputs

        if control := CONTROL.get(operator_of(node)):
            return control(node, inputs, run, self._declared)
        for attribute in inner:
            run(attribute, [])
        try:
            return self._inference.cases_of(node, inputs)
        except ModelError as error:
            if self._idle_arms or inner:
                return [[UNKNOWN] * len(node.output)]
            made = next(filter(None, node.output), "")
            raise type(error)(f"shape inference failed at {made!r} (from {node.op_type}): {error}") from error

    def _choose(self, node: NodeProto, cases: list[list[Fact]]) -> list[Fact]:
        if len(cases) == 1:
            return cases[0]
        self.open_rank = node.output[0]
        fitting = [case for case in cases if all(map(self._has_given_rank, node.output, case))] or cases[:1]
        if len(fitting) == 1:
            return fitting[0]
        if self._loops:
            raise ModelError(
                f"the rank of {self.open_rank!r} may change from round to round; give its shape with --shape"
            )
        if len(self._taken) == len(self._planned):
            self._pending += ([*self._taken, other] for other in range(1, len(fitting)))
            self._planned.append(0)
        self._taken.append(self._planned[len(self._taken)])
        return fitting[self._taken[-1]]

    def _has_given_rank(self, name: str, fact: Fact) -> bool:
        return (given := self._declared.given(name)) is None or fact.dims is None or len(given) == len(fact.dims)


def _require_room(name: str, found: Fact, declared: Fact, node: NodeProto) -> None:
    if declared.size is not None and (needed := found.size_at(low)) is not None and declared.size < needed:
        maker = f"loop carries {needed:,} in it" if node.op_type == "Loop" else f"{node.op_type} makes {needed:,}"
        raise ModelError(f"{name!r} is declared with {declared.size:,} bytes, but its {maker}")
