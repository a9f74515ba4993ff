"""Gives every tensor a size: by inference, and where that falls short, from a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from snugfit._adapter import ModelError
from snugfit.onnx._declared import Declared, Given
from snugfit.onnx._facts import UNKNOWN, Fact
from snugfit.onnx._index import Index
from snugfit.onnx._inference import Inference, NodeError
from snugfit.onnx._missing import hangs_on, missing_shapes, require_sized_inputs
from snugfit.onnx._sample import RunError, Sample
from snugfit.onnx._shapes import Findings, find_shapes

_MOST_BYTES = 2**61


@dataclass(frozen=True)
class Sizes:
    findings: Findings
    of_tensors: list[int]
    sampled: dict[int, Fact]
    """The shapes that only the run gave. The plan holds for these alone."""


def sizes_of(index: Index, given: Given, sample: Sample | None) -> Sizes:
    advice = ["use --exact-shape for a given shape that never varies"] if given.largest else []
    if index.defaults:
        advice.append("use --constant-defaults if no caller overrides an initializer")
    if sample:
        given = sample.with_input_shapes(given)
    declared, inference = Declared(index, given), Inference(index.kinds, index.opsets)
    inputs = [declared.settle(tensor, UNKNOWN) for tensor in index.graph.inputs]
    require_sized_inputs(index, inputs)
    _require_room_for_defaults(index, inputs)

    wanted: Sequence[int]
    try:
        findings = find_shapes(index, declared, inference)
    except NodeError as error:  # ONNX Runtime takes more than inference does
        if sample is None:
            raise
        fault, wanted, growing = str(error), range(len(index.names)), set()
    else:
        sizes = _sizes(index, findings)
        if not (wanted := findings.unbounded()):
            return Sizes(findings, sizes, {})
        if sample is None:
            raise ModelError(missing_shapes(index, findings, [*advice, "let a run show them, without --no-sample"]))
        if hangs_on(index, findings, index.defaults.keys() - sample.arrays.keys()):  # a run would make it a constant
            raise ModelError(missing_shapes(index, findings, [*advice, "give its value with --sample"]))
        fault = missing_shapes(index, findings, [*advice, "give inputs on which the model runs, with --sample"])
        growing = findings.growing

    try:
        declared = Declared(index, given, sample.shapes_in_run(inputs, wanted))
    except RunError as error:
        raise ModelError(f"{fault}. A run did not help: {error}") from None
    declared.trust_run(growing)
    findings = find_shapes(index, declared, inference)
    if findings.unbounded():
        raise ModelError(missing_shapes(index, findings, [*advice, "give inputs that reach them, with --sample"]))
    return Sizes(findings, _sizes(index, findings), dict(sorted(declared.sampled.items())))


def _sizes(index: Index, findings: Findings) -> list[int]:
    size_of = {fact: fact.size or 0 for fact in set(findings.facts)}
    if endless := {fact for fact in size_of if fact.is_bounded and fact.size is None}:
        tensor, fact = next(each for each in enumerate(findings.facts) if each[1] in endless)
        raise ModelError(f"the elements of {index.names[tensor]!r} ({fact}) have no fixed size")
    sizes = [*map(size_of.__getitem__, findings.facts)]
    if sum(sizes) >= _MOST_BYTES:
        largest = index.names[sizes.index(max(sizes))]
        raise ModelError(f"the tensors add up to 2^61 bytes or more; {largest!r} has {max(sizes):,}")
    return sizes


def _require_room_for_defaults(index: Index, inputs: list[Fact]) -> None:
    for tensor, default in index.defaults.items():
        if (room := inputs[tensor].size) is not None and room < (default.size or 0):
            raise ModelError(f"{index.names[tensor]!r} is {inputs[tensor]}, but its default is {default}")
