"""The results of the operators that run subgraphs. Each returns its cases, which differ in the rank of some result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Protocol

from onnx import NodeProto, TensorProto

from snugfit._adapter import ModelError
from snugfit.onnx._declared import Declared
from snugfit.onnx._facts import UNKNOWN, Fact, either_fact
from snugfit.onnx._graphs import attribute_of
from snugfit.onnx._index import Graph
from snugfit.onnx._spans import Number, at_least, between, high, low

# A loop's state that still grows after so many rounds is taken to grow for ever.
_MOST_ROUNDS = 8
# Exporters write a trip count of this or more for a loop that only its condition ends.
_ENDLESS = 2**31 - 1


class Bodies(Protocol):
    """The subgraphs of a node, by attribute. Walking one gives the facts of its outputs."""

    graphs: dict[str, Graph]
    declared: Declared
    names: list[str]
    growing: set[int]

    def repeat(self, attribute: str, arguments: Sequence[Fact]) -> list[Fact]:
        """Walks one that may run many times."""

    def take_any(self, arms: Sequence[str]) -> list[list[Fact]]:
        """Walks each, and leaves out any that cannot run on its shapes."""


def _ranks(facts: Sequence[Fact]) -> tuple[int | None, ...]:
    return tuple(len(fact.shape) if fact.is_bounded else None for fact in facts)


def _cases(node: NodeProto, outcomes: Sequence[list[Fact]]) -> list[list[Fact]]:
    cases: dict[tuple[int | None, ...], list[Fact]] = {}
    for outcome in outcomes:
        if len(outcome) != len(node.output):
            raise ModelError(f"a {node.op_type} has {len(node.output)} outputs, but its subgraph gives {len(outcome)}")
        cases[_ranks(outcome)] = [*map(either_fact, cases.get(_ranks(outcome), outcome), outcome)]
    return list(cases.values())


def _if(node: NodeProto, inputs: Sequence[Fact], bodies: Bodies) -> list[list[Fact]]:
    arms = [arm for arm, unless in (("then_branch", False), ("else_branch", True)) if inputs[0].numbers != [unless]]
    return _cases(node, bodies.take_any(arms))


def _loop(node: NodeProto, inputs: Sequence[Fact], bodies: Bodies) -> list[list[Fact]]:
    """The state may change its shape, so the body is walked until its shapes hold for every round."""
    limit, condition, *first = inputs
    declared, parameters = bodies.declared, bodies.graphs["body"].inputs
    (trips,) = limit.numbers or [_ENDLESS]
    counter, flag = ((1,) * len(declared.fact_of(tensor).dims or ()) for tensor in parameters[:2])
    steering = [Fact(TensorProto.INT64, counter), Fact(TensorProto.BOOL, flag)]
    if high(trips) < _ENDLESS:
        steering[0] = steering[0].with_numbers([between(0, max(high(trips) - 1, 0))])
    if node.input[1]:
        steering[1] = steering[1].with_numbers([True])

    carried = parameters[2 : 2 + len(first)]
    given = [*map(declared.given, carried)]
    for tensor, fact, shape in zip(carried, first, given, strict=False):
        if shape is not None and any(low(a) > high(b) for a, b in zip(fact.shape, shape, strict=False)):
            raise ModelError(f"{bodies.names[tensor]!r} starts as {fact}, so it cannot be {[*map(high, shape)]}")
    loose: set[Number] = set()
    entered: dict[tuple[int | None, ...], list[Fact]] = {}
    states, rounds = [first], []
    growing = list(carried)
    for _ in range(_MOST_ROUNDS):
        state = [
            fact.with_shape(fact.dims if shape is None else shape)
            for fact, shape in zip(states[-1], given, strict=True)
        ]
        if (before := entered.get(_ranks(state))) is not None:
            state = [_widened(old, new, loose) for old, new in zip(before, state, strict=True)]
            growing = [tensor for tensor, old, new in zip(carried, before, state, strict=True) if old.key != new.key]
            if not growing:
                break
        entered[_ranks(state)] = state
        outputs = bodies.repeat("body", [*steering, *state])
        states.append(outputs[1 : 1 + len(first)])
        rounds.append(outputs)
    else:
        bodies.growing.update(growing)
        bodies.repeat("body", [*steering, *(Fact(fact.element) for fact in first)])
        return [[UNKNOWN] * len(node.output)]

    runs_out = (not node.input[1] or condition.numbers == [True]) and all(each[0].numbers == [True] for each in rounds)
    count = None if high(trips) >= _ENDLESS else at_least(trips, 0) if runs_out else between(0, max(high(trips), 0))
    columns = zip(*(each[1 + len(first) :] for each in rounds), strict=True)
    stacked = [_with_axis(reduce(either_fact, column), 0, count) for column in columns]
    may_skip = count is None or low(count) == 0
    return _cases(node, [[*state, *stacked] for state in (states if may_skip else states[1:])])


def _widened(old: Fact, new: Fact, loose: set[Number]) -> Fact:
    """A length stands for any in its bounds only once it is loose, that is, tied to none outside the loop."""
    if not old.is_bounded:
        return old
    shape = list(old.shape)
    for axis, (length, other) in enumerate(zip(old.shape, new.shape, strict=True)):
        if length != other and not (length in loose and low(length) <= low(other) and high(other) <= high(length)):
            shape[axis] = between(0, max(high(length), high(other)))
            loose.add(shape[axis])
    return old.with_shape(shape)


def _scan(node: NodeProto, inputs: Sequence[Fact], bodies: Bodies) -> list[list[Fact]]:
    # In operator set 8 there are sequence lengths first, and every other operand starts with a batch axis.
    is_batched = len(inputs) > len(bodies.graphs["body"].inputs)
    inputs = inputs[is_batched:]
    if not all(each.is_bounded for each in inputs):
        bodies.repeat("body", [])
        return [[UNKNOWN] * len(node.output)]
    operands = [_without_axis(each, 0) if is_batched else each.with_shape(each.dims) for each in inputs]
    count = attribute_of(node, "num_scan_inputs")
    state, sequences = operands[:-count], operands[-count:]
    axes = attribute_of(node, "scan_input_axes") or [0] * count
    length = max((each.shape[axis] for each, axis in zip(sequences, axes, strict=True)), key=high)

    outputs = bodies.repeat("body", [*state, *map(_without_axis, sequences, axes)])
    slices = outputs[len(state) :]
    axes = attribute_of(node, "scan_output_axes") or [0] * len(slices)
    results = [*map(either_fact, state, outputs)]
    results += (_with_axis(each, axis, length) for each, axis in zip(slices, axes, strict=True))
    return _cases(node, [[_with_axis(each, 0, inputs[0].shape[0]) if is_batched else each for each in results]])


def _with_axis(fact: Fact, axis: int, length: Number | None) -> Fact:
    if fact.dims is None:
        return fact
    axis %= len(fact.dims) + 1
    return fact.with_shape([*fact.dims[:axis], length, *fact.dims[axis:]])


def _without_axis(fact: Fact, axis: int) -> Fact:
    shape = list(fact.shape)
    del shape[axis]
    return fact.with_shape(shape)


CONTROL: dict[str, Callable[[NodeProto, Sequence[Fact], Bodies], list[list[Fact]]]] = {
    "If": _if,
    "Loop": _loop,
    "Scan": _scan,
}
